import io
import json
import re

import openpyxl
import pandas as pd
import pytest

import oz_jupyter as oz

CLEAN = (
    "session,speaker,text,time\n"
    "007,participant,Où est le café?,2024-03-31 14:05:09\n"
    '007,wizard,"Two lines,\nN/A",2024-03-31 14:05:30\n'
    "008,participant,=1+1,2024-04-01 09:00:00\n"
    "008,participant,Hello?,2024-04-01 09:00:20\n"
    "008,wizard,007,2024-04-01 09:00:25\n"
)
SAVED = {
    "bom and crlf": ("\ufeff" + CLEAN.replace("\n0", "\r\n0")).encode(),
    "windows-1252": CLEAN.encode("cp1252"),
    "utf-16 with tabs": CLEAN.replace(",", "\t").replace("lines\t", "lines,").encode("utf-16"),
    "semicolons": CLEAN.replace(",", ";").replace("lines;", "lines,").encode(),
    "a title and gaps": ("Pilot transcripts,,,\n\n" + CLEAN.replace("\n008", "\n,,,\n008")).encode(),
    "other headings": CLEAN.replace("session,speaker,text,time", "Session ID, ROLE ,Message,Timestamp").encode(),
    "other names": CLEAN.replace("participant", "User").replace("wizard", "Wizard").encode(),
    "day first": CLEAN.replace("2024-03-31", "31/03/2024").replace("2024-04-01", "1.4.2024").encode(),
}


@pytest.fixture
def imported(tmp_path):
    def imported(content, name="t.csv", format="transcript", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        with oz.Study(tmp_path / f"study-{len(list(tmp_path.glob('study-*')))}") as study:
            study.import_log(tmp_path / name, format, **options)
            return study

    return imported


def test_a_transcript_becomes_turns(imported):
    turns = imported(CLEAN).turns()
    assert turns[["session", "prompt", "status"]].values.tolist() == [
        ["007", "Où est le café?", "answered"],
        ["008", "=1+1", "merged"],
        ["008", "Hello?", "answered"],
    ]
    assert turns.reply.dropna().tolist() == ["Two lines,\nN/A", "007"] and turns.latency_s.dropna().tolist() == [21, 5]


@pytest.mark.parametrize("form", SAVED)
def test_however_it_was_saved_it_gives_the_same_frame(imported, form):
    pd.testing.assert_frame_equal(imported(SAVED[form]).turns(), imported(CLEAN).turns())


def test_a_workbook_with_real_dates_gives_the_same_frame(imported, tmp_path):
    clean, book = imported(CLEAN), openpyxl.Workbook()
    rows = pd.read_csv(tmp_path / "t.csv", dtype=str, keep_default_na=False)
    book.active.append(list(rows))
    for *texts, time in rows.values:
        book.active.append([*texts, pd.Timestamp(time).to_pydatetime()])
    book.active["C4"].data_type = "s"
    book.save(tmp_path / "saved.xlsx")
    pd.testing.assert_frame_equal(imported((tmp_path / "saved.xlsx").read_bytes(), "t.xlsx").turns(), clean.turns())


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (CLEAN + "009,participant,Hi,soon\n", "Line 8.*not a time"),
        (CLEAN + "008,wizard,Early,2024-04-01 08:00:00\n", "Line 8.*before"),
        ("speaker,text,time\nuser,Hi,03/04/2024 10:00:00\n", 'Line 2.*dates="dmy"'),
        ("speaker,text,time\nuser,Hi,12:30\n", 'dates="hm"'),
        ("speaker,text\nAnn,Hi\nBo,Hello\n", "speakers="),
        ("speaker,text,time\nuser,Hi,45382.58691\nwizard,Yes,45382.58715\n", "spreadsheet's number"),
        ("speaker,text\nP1,Hi\nResearcher,Hello\n", "Nobody answers"),
        ("session,participant,speaker,text\n1,A,user,Hi\n1,B,user,Hi\n", "Line 3.*id of its own"),
        ("speaker,text,time\nuser,Hi,24/03/68 10:00:00\n", "would be in 2068"),
        ("words\nHi\n", "text"),
    ],
)
def test_a_bad_file_adds_nothing_and_says_why(study, tmp_path, content, said):
    (tmp_path / "t.csv").write_text(content)
    with pytest.raises(oz.OzError, match=said):
        study.import_log(tmp_path / "t.csv", "transcript")
    assert study.sessions().empty


def test_options_settle_what_could_be_read_two_ways(imported):
    content = "speaker,text,time\nAnn,Hi,03/04/2024 10:00:00\nBo,Hello,03/04/2024 10:00:07\n"
    (turn,) = (
        imported(content, dates="mdy", timezone="Europe/Berlin", speakers={"ann": "participant"}).turns().itertuples()
    )
    assert (turn.asked_at, turn.latency_s, turn.operator) == (pd.Timestamp("2024-03-04 09:00Z"), 7, "bo")


def test_a_second_import_adds_nothing_and_a_clash_of_names_is_refused(study, tmp_path):
    for name, content in (("a.csv", CLEAN), ("b.csv", SAVED["semicolons"].decode())):
        (tmp_path / name).write_text(content)
        study.import_log(tmp_path / name, "transcript")
    assert len(study.turns()) == 3
    (tmp_path / "c.csv").write_text(CLEAN.replace("007,", "new,").replace("Hello?", "Changed"))
    with pytest.raises(oz.OzError, match="prefix"):
        study.import_log(tmp_path / "c.csv", "transcript")
    assert study.sessions().session.tolist() == ["007", "008"]
    study.import_log(tmp_path / "c.csv", "transcript", prefix="b-")
    assert len(study.turns()) == 6


def test_a_star_wizards_searches_stay_backstage(imported):
    events = [
        {"Agent": "User", "Action": "utter", "Text": "A room?", "UnixTime": 1600000000},
        {"Agent": "Wizard", "Action": "request_suggestions", "Text": "private search", "UnixTime": 1600000004},
        {"Agent": "Wizard", "Action": "query", "APIName": "hotel", "Constraints": [], "UnixTime": 1600000005},
        {"Agent": "KnowledgeBase", "Action": "return_item", "Item": {"Name": "Inn"}},
        {"Agent": "Wizard", "Action": "pick_suggestion", "Text": "Which hotel?", "UnixTime": 1600000009},
    ]
    lines = [{"DialogueID": 5, "CompletionLevel": "Complete", "Events": events}]
    lines.append({"DialogueID": 6, "CompletionLevel": "EarlyDisconnectDuringDialogue", "Events": []})
    study = imported("\n".join(map(json.dumps, lines)), "s.jsonl", "star")
    assert study.sessions()[["session", "status"]].values.tolist() == [["5", "completed"], ["6", "abandoned"]]
    assert study.turns()[["reply", "decision", "latency_s"]].values.tolist() == [["Which hotel?", "canned", 9]]
    assert study.tool_calls().tool.tolist() == ["hotel"]
    front, back = study.replay("5", 1).children[1].value.split('aria-label="Backstage"')
    assert "private search" in back and "private search" not in front and "Which hotel?" in front
    assert "calls a tool" in study.chart("timeline", "5").svg() and "Nothing" in study.chart("timeline", "6").svg()


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, text in sheets.items():
        sheet = book.create_sheet(name)
        for line in text.splitlines():
            sheet.append(line.split(","))
    book.save(content := io.BytesIO())
    return content.getvalue()


TALK = "speaker,text\nuser,Hi\nwizard,Hello"


def test_a_sheet_for_each_participant_is_a_session_for_each(imported):
    content = workbook(
        About="Spring pilot", P01=TALK, P02=TALK, P03="Text,Role\nHey,user", People="participant,age\nP01,30"
    )
    turns = imported(content, "t.xlsx").turns()
    assert turns[["participant", "prompt"]].values.tolist() == [["P01", "Hi"], ["P02", "Hi"], ["P03", "Hey"]]


@pytest.mark.parametrize(
    ("first", "second", "said"),
    [
        (TALK, "user,Hi\nwizard,Hello", "sheet 'P02' .* no column headed text"),
        (TALK, "text\nHi", "sheet 'P02' .* no column headed speaker"),
        (TALK, "speaker,text,time\nuser,Hi,soon", "Line 2 on the sheet 'P02'"),
        (*["session,speaker,text\n1,user,Hi"] * 2, "session '1' on the sheets 'P01' and 'P02'"),
    ],
)
def test_a_sheet_that_would_be_lost_or_merged_is_named(imported, first, second, said):
    with pytest.raises(oz.OzError, match=said):
        imported(workbook(P01=first, P02=second), "t.xlsx")


def test_a_heading_that_says_utc_outranks_the_timezone_and_a_subject_is_a_participant(imported):
    content = CLEAN.replace("session,speaker,text,time", "Subject,Speaker,Text,Time (UTC)")
    pd.testing.assert_frame_equal(imported(content, timezone="Asia/Tokyo").turns(), imported(CLEAN).turns())


@pytest.mark.parametrize("heading", ["Time (CET)", "Time (ms)", "User ID", "Chat ID", "Treatment", "Task order", "ID"])
def test_a_column_that_may_matter_is_named_and_not_passed_over(imported, heading):
    with pytest.raises(oz.OzError, match=re.escape(repr(heading))):
        imported(f"speaker,text,{heading}\nuser,Hi,1\nwizard,Hello,1\n")


def test_line_numbers_remarks_and_empty_columns_are_passed_over(imported):
    assert imported("ID,speaker,text,Remark,Time (CET)\n1,user,Hi,a,\n2,wizard,Hello,a,\n").turns().reply[0] == "Hello"


def test_a_name_in_another_case_or_unicode_form_is_the_same_name_also_in_a_later_file(study, tmp_path):
    heading = "session,participant,condition,task,speaker,text\n"
    first = "s1,P01,Cafe\u0301,Sort,user,Hi\nS1,p01,café,sort,wizard,Hello\ns2,p01,CAFÉ,SORT,user,Hi\n"
    for lines in (first, "s3,\uff3001,cafe\u0301,sort,user,Hi\n", first):
        (tmp_path / "t.csv").write_text(heading + lines, encoding="utf-8")
        study.import_log(tmp_path / "t.csv", "transcript")
    turns = study.turns()[["session", "participant", "condition", "task"]]
    assert turns.values.tolist() == [[name, "P01", "Café", "Sort"] for name in ("s1", "s2", "s3")]


@pytest.mark.parametrize(("date", "year"), [("31/03/98", 1998), ("3/31/70", 1970), ("31.03.24", 2024)])
def test_a_year_of_two_digits_is_in_the_past(imported, date, year):
    assert imported(f"speaker,text,time\nuser,Hi,{date} 10:00:00\n").turns().asked_at[0].year == year
