"""Languages in a running study: its file, its refusals, its endpoint, its rehearsal and its report."""

import tomllib

import httpx2
import pytest
from typer.testing import CliRunner

import oz_jupyter as oz
from oz_jupyter.cli.main import app
from oz_jupyter.client.rehearsal_languages import other_languages
from oz_jupyter.features.language.catalogue import ENGLISH, SHIPPED, catalogue, general_form
from oz_jupyter.features.language.words import Words
from oz_jupyter.files.design import read_design
from oz_jupyter.files.templates import create_study
from tests.designs import parse_design, write
from tests.features.endpoint.products import body_of, post


def test_a_lost_placeholder_is_named_with_its_line(folder):
    write(folder, {"study.toml": '[assistant]\nlanguage = "de"\n\n[assistant.words]\nsend = "Los"\nline = "Zeile"\n'})
    with pytest.raises(oz.OzError, match=r"line 6.*must keep the placeholder \{number\}"):
        read_design(folder)


@pytest.mark.parametrize("language", ["en", "ar", "it"])
def test_the_list_of_words_can_be_pasted_into_a_study(language):
    printed = CliRunner().invoke(app, ["words", language]).output
    words = tomllib.loads(printed)["assistant"]["words"]
    assert words == (catalogue(language) or catalogue(ENGLISH))
    assert ("language model" in printed) == (language == "ar")
    parse_design({"assistant": {"language": language, "words": words}})


def test_a_product_is_refused_in_the_sessions_language_and_the_owner_in_english(study):
    session = study.session("P01", language="de")
    endpoint = session.endpoint()
    with pytest.raises(oz.OzError, match="The message is empty"):
        session.send(" ")
    session.end()
    assert post(endpoint, body_of("Hallo")).json()["error"]["message"] == Words("de")("product_closed")


def test_reworded_text_stays_text_in_the_pages_and_in_embed_js(study, folder):
    words = "".join(f"{key} = '</title></noscript>\"><b>\\1'\n" for key in ("chat", "needs_javascript", "connected"))
    write(folder, {"study.toml": f'[assistant]\nlanguage = "ar"\n[assistant.words]\n{words}'})
    root = study.session("P01").link().partition("chat/")[0]
    for path in ("", "chat/", "embed/"):
        page = httpx2.get(root + path).text
        assert '<html lang="ar" dir="rtl">' in page and "<b>" not in page and "&lt;b&gt;\\1" in page
    assert '<html lang="en">' in httpx2.get(f"{root}console/").text
    for encoding in ("gzip", "identity"):
        script = httpx2.get(f"{root}embed.js", headers={"Accept-Encoding": encoding})
        assert '"tag": "ar"' in script.text and script.headers.get("Content-Encoding", "identity") == encoding


@pytest.mark.full
def test_a_rehearsal_names_what_a_template_has_left_in_english(folder):
    create_study(folder, "factorial")
    file = folder / "study.toml"
    text = file.read_text().replace("[assistant]", '[assistant]\nlanguage = "de"\n#').replace('"tlx", ', "")
    file.write_text(text.replace("I was wary of its suggestions.", "Ich war bei den Vorschlägen vorsichtig."), "utf-8")
    with oz.Study(folder) as study:
        found = study.rehearse(1).set_index("where").what
    assert {"consent", "debrief", "form trust", "task months"} <= set(found.index)
    assert "in English, and not in German" in found["form trust"] and "I could rely" in found["form trust"]
    assert "Vorschlägen" not in found["form trust"]


@pytest.mark.full
def test_a_rehearsal_reads_the_replies_in_files_and_leaves_a_missing_file_to_its_bots(folder):
    english, german = "Sorry, I cannot help you with that.", "Dabei kann ich Ihnen leider nicht helfen."
    write(folder, {"replies.csv": f'reply\n"{english}"\n{german}\n', "script.toml": f'default = "{english}"'})
    settings = {"language": "de", "canned": "replies.csv", "backend": {"kind": "script", "file": "script.toml"}}
    design = parse_design({"assistant": settings}, folder)
    what = f'This seems to be in English, and not in German: "{english}"'
    assert {(found.where, found.what) for found in other_languages(design, folder)} == {
        ("replies.csv", what),
        ("script.toml", what),
    }
    assert list(other_languages(design, folder / "empty")) == []


@pytest.mark.full
def test_a_rehearsal_names_the_keys_that_have_no_translation(folder):
    design = parse_design({"assistant": {"language": "it", "words": {"assistant": "Assistente", "chat": "Chat"}}})
    [finding] = other_languages(design, folder)
    assert finding.what.startswith("These are left in English: you, message,")


@pytest.mark.full
@pytest.mark.parametrize("language", SHIPPED[1:])
def test_text_in_the_studys_own_language_is_not_named(language, folder):
    canned = [general_form(entry) for entry in catalogue(language).values()]
    canned = [f"{text} " for text in canned if "{" not in text]
    assert list(other_languages(parse_design({"assistant": {"language": language, "canned": canned}}), folder)) == []


@pytest.mark.full
def test_the_report_names_the_language(study, folder):
    session = study.session("P01", language="de", backend="rehearsal")
    assert session.send("Hallo").wait_reply(30).startswith("Sie haben “Hallo” geschrieben.")
    method = study.report(folder / "report.html").method.read_text()
    assert "named Assistent" in method and "The interface was in German" in method
