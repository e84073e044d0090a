import csv
import io
import json
import zipfile
from datetime import UTC, datetime, timedelta, timezone
from functools import cache

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from openpyxl import Workbook

from oz_jupyter import OzError
from oz_jupyter.analysis.importers.conversation import Names
from oz_jupyter.analysis.importers.formats import read_conversations
from oz_jupyter.analysis.importers.times import Times
from oz_jupyter.core.events.turns import TurnAnswered, TurnAsked
from oz_jupyter.core.parts import text_of
from oz_jupyter.features.canned.service import read_canned
from oz_jupyter.features.imports.feature import Options
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.features.training.service.roster import read_roster
from oz_jupyter.files.table import read_rows
from tests.fuzz.inputs import WORDS, changed, fuzz, mutations, outcome, reloaded, spliced, texts, wrong_json

COLUMNS = {"text": ("text",), "name": ("name",)}
MARKS = (",", ";", "\t", "|", '"', "\n", " ", "\0", "sep=", "\ufeff")
cells = texts(*MARKS, most=4).map(lambda text: f"<{text}>".replace("\r", ""))
TIMES = (
    "2024",
    "-03",
    "-31",
    "/",
    ":",
    "14:05",
    ":09",
    ".5",
    " ",
    "T",
    "Z",
    "+",
    "99",
    "pm",
    "9" * 18,
    "e",
    "Mar",
    "h",
)
TRANSCRIPT = [
    ["session", "speaker", "text", "time", "condition", "task"],
    ["s1", "user", "Hi", "2024-03-31 14:05:09", "a", "sort"],
    ["s1", "wizard", "Hello", "2024-03-31 14:05:19", "a", "sort"],
]
CHAT = [
    ["response", "request", "programmer_id", "timestamp", "model", "task_name", "copy_events"],
    ["Use sort.", "[{'content': 'How?'}]", "7", "1.5", "m", "sort", "[{'copied': 'sort'}]"],
]
DIALOGUE = {
    "DialogueID": 1,
    "CompletionLevel": "Complete",
    "AnonymizedUserWorkerID": "u",
    "AnonymizedWizardWorkerID": "w",
    "Scenario": {"Happy": True},
    "Events": [
        {"Agent": "User", "Action": "utter", "Text": "Hi", "UnixTime": 1.6e9},
        {"Agent": "Wizard", "Action": "query", "APIName": "hotel", "Constraints": [1]},
        {"Agent": "KnowledgeBase", "Action": "return_item", "Item": {"a": 1}},
        {"Agent": "Wizard", "Action": "pick_suggestion", "Text": "Hello", "UnixTime": 1.7e9},
    ],
}


def saved(path, rows, delimiter=",", encoding="utf-8"):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    return path


def with_a_cell_spoiled(rows, values):
    place = st.tuples(st.integers(1, len(rows) - 1), st.integers(0, len(rows[0]) - 1))
    return st.builds(changed, st.just(rows), place, values)


@cache
def workbook():
    book = Workbook()
    for row in (["text", "name"], ["Hello", 77], [datetime(2024, 3, 31), True]):  # noqa: DTZ001
        book.active.append(row)
    book.save(content := io.BytesIO())
    with zipfile.ZipFile(content) as archive:
        return {name: archive.read(name) for name in archive.namelist() if "theme" not in name}


def zipped(parts):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, part in parts.items():
            archive.writestr(zipfile.ZipInfo(name), part, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def edited(old, new):
    assert any(old in part for part in workbook().values())
    return zipped({name: part.replace(old, new) for name, part in workbook().items()})


@st.composite
def workbooks(draw):
    name = draw(st.sampled_from(["xl/worksheets/sheet1.xml", "xl/workbook.xml", "xl/styles.xml", ""]))
    if not name:
        whole = zipped(workbook())
        at = draw(st.integers(4, len(whole) - 1))
        return whole[:at] + draw(st.binary(min_size=1, max_size=1)) + whole[at + 1 :]
    pieces = workbook()[name].split(b'"')
    pieces[draw(st.integers(0, len(pieces) - 1))] = draw(st.sampled_from([b"", b"x", b"99", b"-1", b"s", b"d", b"<"]))
    return zipped(workbook() | {name: b'"'.join(pieces)})


def imported(path, form):
    """What was said, or None if the file is refused in words. Every event must be one that the log can keep."""
    if (conversations := outcome(read_conversations, path, form, Options(), Names(FEATURES.new_state()))) is None:
        return None
    bodies = [event.body for each in conversations for event in each.events]
    assert list(map(reloaded, bodies)) == bodies
    return [text_of(body.parts) for body in bodies if isinstance(body, TurnAsked | TurnAnswered)]


@fuzz(100)
@given(st.lists(st.tuples(cells, cells), max_size=3), st.sampled_from(",;\t|"), st.sampled_from(["utf-8", "utf-16"]))
def test_every_cell_of_a_table_comes_back(tmp_path, rows, delimiter, encoding):
    path = saved(tmp_path / "t.csv", [("text", "name"), *rows], delimiter, encoding)
    assert [(row["text"], row["name"]) for _, row in read_rows(path, COLUMNS)] == rows


@fuzz(100)
@given(spliced('name,id,email\nAda Lovelace,007,a@b.org\n"Turing, Alan",8,\n', texts(*MARKS, most=3)))
@example('sep="\nname\nAda')
def test_a_damaged_roster_is_refused_in_words_or_gives_printable_names(tmp_path, text):
    (path := tmp_path / "t.csv").write_text(text, encoding="utf-8")
    assert all(each.name.isprintable() and each.name.strip() for each in outcome(read_roster, path) or ())


def test_a_roster_pasted_from_markdown_gains_no_student(tmp_path):
    (tmp_path / "t.csv").write_text("```csv\nname,id\nAda,7\n```\n")
    assert [each.name for each in read_roster(tmp_path / "t.csv")] == ["Ada"]


@pytest.mark.filterwarnings("ignore::UserWarning")
@fuzz(60)
@given(workbooks())
@example(edited(b"<v>77</v>", b"<v>1e999</v>"))
@example(edited(b'state="visible"', b'stat="visible"'))
@example(edited(b's="1"', b's="99"'))
def test_a_damaged_workbook_is_refused_in_words_or_gives_text(tmp_path, content):
    (path := tmp_path / "t.xlsx").write_bytes(content)
    rows = outcome(read_rows, path, COLUMNS) or ()
    assert all(isinstance(cell, str) for _, row in rows for cell in row.values())


def test_a_stray_cell_in_a_sheets_far_corner_is_no_obstacle(tmp_path):
    book = Workbook()
    book.active["A1"], book.active["A2"], book.active["XFD1048576"] = "text", "Hello", "stray"
    book.save(tmp_path / "t.xlsx")
    assert read_rows(tmp_path / "t.xlsx", COLUMNS) == [("2", {"text": "Hello"})]


@fuzz(50)
@given(st.lists(cells, min_size=1, max_size=3))
@example(["Hello", "Answer:", "Reply!", "Text"])
def test_no_canned_reply_is_lost(tmp_path, replies):
    saved(tmp_path / "t.csv", [["reply", "name"], *([each, ""] for each in replies)])
    assert [each.text for each in read_canned(tmp_path, "t.csv")] == replies


@pytest.mark.parametrize("file", ["", "a\0b", "~nobody-at-all/x.csv", "x" * 300, "\ud800"], ids=ascii)
def test_a_name_that_is_no_file_is_refused_in_words(tmp_path, file):
    with pytest.raises(OzError, match="Cannot"):
        read_canned(tmp_path, file)


@fuzz(80)
@given(with_a_cell_spoiled(TRANSCRIPT, st.sampled_from(WORDS) | texts(*TIMES, most=5)))
def test_a_transcript_is_refused_in_words_or_keeps_what_was_said(tmp_path, rows):
    said = imported(saved(tmp_path / "t.csv", rows), "transcript")
    assert said in (None, [row[2].replace("\r\n", "\n").replace("\r", "\n") for row in rows[1:] if row[2].strip()])


@fuzz(80)
@given(
    with_a_cell_spoiled(CHAT, st.sampled_from(WORDS) | wrong_json.map(lambda each: ascii([{"content": each}])))
    | with_a_cell_spoiled(CHAT, wrong_json.map(lambda each: ascii([{"copied": each}])))
)
@example(changed(CHAT, (1, 6), ascii([{"copied": "x" * 300_000}])))
@example(changed(CHAT, (1, 6), ascii([{"copied": "\ud800"}])))
@example(changed(CHAT, (1, 1), "9" * 400 + "+1j"))
def test_a_realhumaneval_file_is_refused_in_words_or_keeps_the_reply(tmp_path, rows):
    said = imported(saved(tmp_path / "t.csv", rows), "realhumaneval")
    assert said is None or said[1] == rows[1][0]


@fuzz(100)
@given(mutations(DIALOGUE, wrong_json), st.sampled_from([None, 1]), st.booleans())
@example(changed(DIALOGUE, ("Scenario",), float("nan")), None, False)
def test_a_star_dialogue_is_refused_in_words_or_keeps_what_was_said(tmp_path, dialogue, indent, listed):
    (path := tmp_path / "t.json").write_text(json.dumps([dialogue] if listed else dialogue, indent=indent))
    if (said := imported(path, "star")) is not None:
        spoken = (each for each in dialogue["Events"] if each["Agent"] in ("User", "Wizard"))
        assert said == [each["Text"] for each in spoken if each["Action"] in ("utter", "pick_suggestion")]


def test_the_logs_that_are_spoiled_here_are_valid_to_begin_with(tmp_path):
    (tmp_path / "t.json").write_text(json.dumps(DIALOGUE))
    assert imported(tmp_path / "t.json", "star") == ["Hi", "Hello"]
    assert imported(saved(tmp_path / "t.csv", TRANSCRIPT), "transcript") == ["Hi", "Hello"]
    assert imported(saved(tmp_path / "t.csv", CHAT), "realhumaneval") == ["How?", "Use sort."]
    (tmp_path / "t.xlsx").write_bytes(zipped(workbook()))
    assert read_rows(tmp_path / "t.xlsx", COLUMNS)[0] == ("2", {"text": "Hello", "name": "77"})


@fuzz(200)
@given(texts(*TIMES, most=7), st.sampled_from([None, "dmy", "mdy", "hm", "ms"]))
@example("9" * 20, None)
@example("2024 " + "9" * 40 + ":05", None)
def test_a_time_is_refused_in_words_or_is_in_utc(text, dates):
    time = outcome(Times([text], Options(dates=dates, timezone="Europe/Berlin")).read, text, None)
    assert time is None or (time.tzinfo is UTC and 1970 <= time.year < 2200)


@fuzz(80)
@given(
    st.integers(10**9, 2 * 10**9),
    st.integers(-11, 12),
    st.sampled_from(
        ["%Y-%m-%dT%H:%M:%S%z", "%d/%m/%Y %H:%M:%S %z", "%d.%m.%y %I:%M:%S %p %z", "%a %b %d %Y %H:%M:%S GMT%z"]
    ),
)
@example(1_711_893_909, 2, "%a %b %d %Y %H:%M:%S GMT%z (Central European Summer Time)")
@example(1_711_893_909, 2, "%Y-%m-%d %H:%M:%S UTC+2")
def test_a_time_reads_as_the_moment_that_was_written(seconds, hours, form):
    moment = datetime.fromtimestamp(seconds, timezone(timedelta(hours=hours)))
    text = moment.strftime(form)
    assert Times([text], Options(dates="dmy")).read(text, None) == moment
