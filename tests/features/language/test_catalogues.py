"""The words that Oz ships, and their uses in the source."""

import ast
import re
from importlib.resources import files
from pathlib import Path

import pytest

from oz_jupyter.features.language.catalogue import ENGLISH, SHIPPED, catalogue, general_form, placeholders, section
from oz_jupyter.features.language.settings import check_entry
from tests.browser.markup import TELLTALES

ROOT = Path(__file__).parents[3]
PYTHON = [path.read_text(encoding="utf-8") for path in (ROOT / "oz_jupyter").rglob("*.py")]


def test_each_file_is_a_shipped_language():
    folder = files("oz_jupyter.features.language") / "catalogues"
    assert {file.name for file in folder.iterdir()} == {f"{language}.json" for language in SHIPPED}


@pytest.mark.parametrize("language", SHIPPED)
def test_a_catalogue_has_every_key_with_its_placeholders(language):
    for name in ("panel", "server"):
        assert section(language, name).keys() == section(ENGLISH, name).keys()
    assert section(language, "panel").keys().isdisjoint(section(language, "server"))
    for key, entry in catalogue(language).items():
        check_entry(key, entry)


@pytest.mark.parametrize("language", SHIPPED[1:])
def test_no_sentence_is_left_in_english(language):
    english = catalogue(ENGLISH)
    same = [key for key, entry in catalogue(language).items() if entry == english[key]]
    assert [key for key in same if " " in general_form(english[key])] == []


@pytest.mark.parametrize("language", SHIPPED)
def test_what_a_browser_is_sent_holds_no_telltale_word(language):
    assert TELLTALES.findall(str(section(language, "panel"))) == []


def calls_of(*names):
    trees = (ast.parse(source) for source in PYTHON if any(f"{name}(" in source for name in names))
    calls = (node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call) and node.args)
    return [call for call in calls if re.fullmatch(rf"({'|'.join(names)})(\(.*\))?", ast.unparse(call.func))]


def test_python_asks_for_keys_that_exist_and_fills_their_placeholders():
    calls = [call for call in calls_of("phrase", "words", "words_of") if isinstance(call.args[0], ast.Constant)]
    assert len(calls) > 50
    for call in calls:
        wanted = placeholders(general_form(catalogue(ENGLISH)[call.args[0].value]))
        assert {keyword.arg for keyword in call.keywords} == wanted, ast.unparse(call)


def test_the_cores_phrases_are_the_catalogues_english():
    written = [call.args[:2] for call in calls_of("Phrase") if isinstance(call.args[0], ast.Constant)]
    assert written and all(catalogue(ENGLISH)[key.value] == english.value for english, key in written)
