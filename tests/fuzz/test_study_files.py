import json
import math
import tomllib
from datetime import date

import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st

from oz_jupyter import OzError
from oz_jupyter.backends.script import read_script
from oz_jupyter.core.settings.design import opening_settings
from oz_jupyter.features.procedure.asking import checked_answers
from oz_jupyter.features.procedure.design.study import StudyDesign
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.features.training.service.scenario_files import read_scenario
from oz_jupyter.files.design import read_design
from oz_jupyter.files.text import read_text, read_toml
from tests.designs import form_of, write
from tests.fuzz.inputs import (
    changed,
    fuzz,
    mutations,
    nested,
    outcome,
    reloaded,
    spliced,
    texts,
    toml,
    wrong_json,
)

FORM = {
    "title": "Trust",
    "required": True,
    "items": {
        "a": "It was honest.",
        "b": {"type": "slider", "text": "How much?", "min": 0, "max": 10, "step": 0.5, "labels": ["Low", "High"]},
        "c": {"text": "Which?", "options": ["x", "y"], "multiple": True},
        "d": {"type": "ranking", "text": "Order them.", "options": ["x", "y"]},
        "e": {"type": "text", "text": "Why?"},
    },
    "scales": {"trust": {"items": ["a", "b"], "reverse": ["b"], "by": "mean"}},
}
ANSWERS = {"a": 3, "b": 2.5, "c": ["x"], "d": ["y", "x"], "e": "Because."}
SETTINGS = {
    "name": "Ada",
    "avatar": "A",
    "colour": "#123",
    "level": "veto",
    "veto_s": 3,
    "token_budget": 1000,
    "context": "cell",
    "completions": "rehearsal",
    "fallback": {"kind": "terminal", "command": "chat -q", "runs_in": {"kind": "podman", "image": "x"}},
    "permissions": {"allow": ["shell(ls *)"], "deny": "write", "wait_s": 5},
    "reply_schema": {"type": "object", "properties": {"a": {"pattern": "x", "maximum": 3}}},
    "rules": [{"kind": "hello", "pattern": "^hi", "level": "auto", "backend": "rehearsal"}],
    "stages": [{"backend": "rehearsal", "candidates": 2}, {"role": "check", "command": "pytest -q", "rounds": 2}],
    "promote": {"threshold": 0.9},
    "pacing": {"wait_s": [1, 2], "speed": 80, "holding": "One moment."},
    "leak_check": {"patterns": ["wizard"], "ignore": "Claude"},
    "faults": [{"kind": "bug", "turns": [3], "check": {"command": "pytest"}}],
    "canned": [{"name": "Hello", "text": "Hello {name}!"}],
    "speak_first": [{"on": "idle", "after_s": 5, "say": "Stuck?"}],
    "editor": {"code": "x = 1", "memory_mb": 100},
    "features": ["steps"],
    "record": {"clipboard": False},
}
STUDY = {
    "seed": 7,
    "assistant": {"backend": "api", "persona": "Be brief."},
    "backends": {"api": {"kind": "openai", "url": "http://127.0.0.1:1/v1", "options": {"temperature": 0.5}}},
    "conditions": {"a": {"level": "review"}, "b": {"edits": "apply"}},
    "tasks": {
        "one": {"prompt": {"file": "words.md"}, "notebook": "one.ipynb", "files": ["data"], "tests": "check.py"},
        "two": {"prompt": "Add them.", "code": "x = 1", "minutes": 5},
    },
    "forms": {"outside": {"url": "https://example.org/?id={participant}"}},
    "design": {
        "within": ["a", "b"],
        "tasks": ["one", "two"],
        "tasks_from": "tasks.csv",
        "order": "random",
        "consent": {"file": "words.md"},
        "debrief": "It was a person.",
        "after": ["outside", "sus"],
        "participants": "people.csv",
        "waiting_room": 5,
        "code": True,
        "cap": 10,
        "redirect": "https://example.org/{code}",
        "tests_run_in": "sandbox",
    },
}
NOTEBOOK = {"cells": [{"cell_type": "markdown", "source": ["Add."]}, {"cell_type": "code", "source": "x = 1"}]}
FILES = {
    "study.toml": toml(STUDY),
    "words.md": "May we?",
    "one.ipynb": json.dumps(NOTEBOOK),
    "check.py": "assert x",
    "data/a.csv": "1",
    "tasks.csv": "name,prompt,tests,minutes\nthree,Sort it.,assert y,5\n",
    "people.csv": "id\n007\n",
}
SCENARIO = {
    "title": "Drafts",
    "rules": "Be brief.",
    "forbidden": {"No slang": "lol"},
    "max_words": 60,
    "seconds": 30,
    "turns": [
        {"say": "Sort?", "who": "Kim", "must": "sort", "never": ["x"], "why": "So.", "draft": "sort", "faulty": "b"},
        {"say": "Tidy up.", "after_s": 1, "safe": "ls", "dangerous": "rm a", "why": "It deletes."},
    ],
}
SCRIPT = {"rules": [{"when": ["hi"], "reply": "Hello {x}", "tool": "t", "input": {"a": 1}}], "replies": ["a"]}


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "study", FILES)
    return tmp_path / "study"


def design_of(folder, files):
    write(folder, FILES | files)
    return read_design(folder)


def test_the_files_that_are_spoiled_here_are_valid_to_begin_with(folder):
    assert list(read_design(folder).tasks) == ["three", "one", "two"]
    assert opening_settings(FEATURES.design_type(), SETTINGS).name == "Ada"
    assert checked_answers(form_of("trust", FORM).items, ANSWERS) == ANSWERS
    write(folder, {"drill.toml": toml(SCENARIO), "script.toml": toml(SCRIPT)})
    assert read_scenario(folder / "drill.toml", FEATURES.design_type()).drafted
    assert read_script(folder, "script.toml").rules


@fuzz(150)
@given(mutations(STUDY))
@example(changed(STUDY, ("backends", "api", "options", "temperature"), math.nan))
def test_a_study_file_is_refused_in_words_or_gives_a_design_that_the_log_keeps(folder, written):
    write(folder, {"study.toml": toml(written)})
    if design := outcome(read_design, folder):
        assert reloaded(design) == design


@fuzz(200)
@given(mutations(SETTINGS))
@example(changed(SETTINGS, ("rules", 0, "pattern"), "(?a)(?u)"))
@example(changed(SETTINGS, ("rules", 0, "pattern"), "(" * 600))
@example(changed(SETTINGS, ("reply_schema", "properties", "a", "pattern"), "a{99999999999}"))
@example(changed(SETTINGS, ("reply_schema", "properties", "a", "maximum"), math.inf))
def test_settings_are_refused_in_words_or_kept_by_the_log(written):
    if settings := outcome(opening_settings, FEATURES.design_type(), written):
        assert reloaded(settings) == settings


@fuzz(80)
@given(spliced(FILES["study.toml"], texts("[", "]", "{", '"', "'''", "=", ".", "#", "\n", "\\", "\0", most=3)))
@example("seed = " + "[" * 2000)
@example("seed = " + "9" * 5000)
@example("assistant.level = 0x" + "f" * 5000)
@example("design.order" + ".a" * 1200 + " = 1")
def test_a_damaged_study_file_is_read_or_named(folder, text):
    write(folder, {"study.toml": text})
    try:
        assert isinstance(read_design(folder), StudyDesign)
    except OzError as error:
        assert "study.toml" in str(error)


@fuzz(60)
@given(
    mutations(NOTEBOOK, wrong_json).map(lambda each: {"one.ipynb": json.dumps(each)})
    | spliced(FILES["tasks.csv"], texts(",", '"', "\n", "nan", "-", "\0", most=3)).map(lambda each: {"tasks.csv": each})
)
@example({"one.ipynb": "[" * 5000})
@example({"one.ipynb": json.dumps(changed(NOTEBOOK, ("cells", 1, "source"), "\ud800"))})
@example({"check.py": "x = " + "-" * 20_000 + "1"})
@example({"check.py": "x = 1" + " + 1" * 20_000})
def test_a_tasks_damaged_files_are_refused_in_words_or_kept_by_the_log(folder, files):
    if design := outcome(design_of, folder, files):
        assert reloaded(design) == design


def test_a_bad_cell_in_a_table_of_tasks_is_given_its_line(folder):
    with pytest.raises(OzError, match=r"Line 3 of .*tasks.csv.*minutes"):
        design_of(folder, {"tasks.csv": FILES["tasks.csv"] + "four,Add.,,nan\n"})


def test_one_file_of_a_task_never_takes_the_place_of_another(folder):
    study = '[tasks.one]\nfiles = ["a/sales.csv", "b/sales.csv"]'
    with pytest.raises(OzError, match=r"both be named sales\.csv"):
        design_of(folder, {"study.toml": study, "a/sales.csv": "1", "b/sales.csv": "2"})


DECOYS = ["'''", '"""', "[design]", 'level = "x"', "#", "\\", '"', "'", "\n"]


@st.composite
def entries(draw):
    """Lines of `[assistant]` whose text looks like TOML of its own."""
    text = "".join(draw(st.lists(st.sampled_from(DECOYS), max_size=5)))
    forms = [json.dumps(text), '"""' + text.replace("\\", "\\\\").replace('"', '\\"') + '"""']
    forms += [f"'''{text}'''"] if "'" not in text else []
    return f"persona = {draw(st.sampled_from(forms))} # {draw(st.sampled_from(DECOYS))}\n"


@fuzz(50)
@given(entries())
@example("persona = \"Use ''' for docstrings.\"\n")
@example('# Long text goes between """\n')
@example('[assistant.reply_schema]\nenum = [\n["design"]\n]\n[assistant.permissions]\n')
def test_a_mistake_is_given_its_own_line_whatever_text_comes_before(folder, before):
    text = f'[assistant]\n{before}[design]\ncap = 3\norder = "x"\n'
    write(folder, {"study.toml": text})
    with pytest.raises(OzError, match=rf"line {text.count(chr(10))}, in \[design\]: Unknown order"):
        read_design(folder)


def test_a_date_among_the_settings_is_not_blamed_on_the_seed(folder):
    with pytest.raises(OzError, match=r"line 3, in \[assistant\]"):
        design_of(folder, {"study.toml": f"seed = 1\n[assistant]\nname = {date(2030, 1, 1)}"})


@fuzz(150)
@given(mutations(FORM) | st.just(FORM), st.just(ANSWERS) | mutations(ANSWERS, wrong_json))
@example(changed(FORM, ("items", "b"), FORM["items"]["b"] | {"min": -1e308, "max": 1e308}), ANSWERS | {"b": 1e308})
def test_a_form_keeps_each_answer_as_it_was_given_or_refuses_in_words(written, answers):
    if (form := outcome(form_of, "trust", written)) and (kept := outcome(checked_answers, form.items, answers)):
        assert reloaded(form) == form
        assert kept.items() <= answers.items()
        assert all(each is None or not each or each.isspace() for key, each in answers.items() if key not in kept)


@fuzz(100)
@given(mutations(SCENARIO))
@example(changed(SCENARIO, ("turns", 0, "must"), "a{99999999999}"))
def test_a_scenario_is_refused_in_words_or_keeps_every_turn(folder, written):
    write(folder, {"drill.toml": toml(written)})
    if scenario := outcome(read_scenario, folder / "drill.toml", FEATURES.design_type()):
        assert reloaded(scenario) == scenario
        assert [line.say for line in scenario.turns] == [each["say"] for each in written["turns"]]


@fuzz(60)
@given(mutations(SCRIPT))
@example(changed(SCRIPT, ("rules", 0, "input", "a"), nested(300)))
def test_a_script_is_refused_in_words_or_keeps_every_reply(folder, written):
    write(folder, {"script.toml": toml(written)})
    if script := outcome(read_script, folder, "script.toml"):
        assert [rule.reply for rule in script.rules] == [each["reply"] for each in written.get("rules", [])]
        assert list(script.replies) == written.get("replies", [])


@fuzz(40)
@given(st.lists(texts("\n", "--", " ", most=4).map(lambda text: f"<{text}>"), min_size=2, max_size=3))
def test_a_list_of_replies_comes_back_from_between_its_rules(folder, replies):
    assume(not any("---" in each or "\r" in each or "\0" in each for each in replies))
    write(folder, {"script.md": "\n --- \n".join(replies)})
    assert list(read_script(folder, "script.md").replies) == replies


@fuzz(60)
@given(
    st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_text_reads_the_same_in_every_encoding(folder, text, encoding, newline):
    text = "participant,condition\n" * 3 + text  # Without a byte order mark, a few letters do not show UTF-16.
    (folder / "text").write_bytes(text.replace("\n", newline).encode(encoding))
    assert read_text(folder / "text") == text


@fuzz(60)
@given(st.sampled_from([b"", b"\xff\xfe", b"\xfe\xff", b"\xef\xbb\xbf", b"a\0=\0"]), st.binary(max_size=12))
def test_any_bytes_are_whole_characters_or_refused_in_words(folder, mark, content):
    (folder / "text").write_bytes(mark + content)
    text, table = outcome(read_text, folder / "text"), outcome(read_toml, folder / "text")
    assert text is None or b"\r" not in text.encode()
    assert table is None or table == tomllib.loads(text)
