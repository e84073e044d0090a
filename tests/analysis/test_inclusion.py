"""One rule decides who counts, wherever a number is shown."""

import re

import pandas as pd
import pytest

import oz_jupyter as oz
from tests.designs import write

STUDY = """
[assistant]
backend = {kind = "script", file = "lines.toml"}
level = "review"
promote = {threshold = 0.8}
[conditions.x]
[conditions.y]
[forms.f]
items.a = "A"
scales.liking = {items = ["a"]}
[design]
within = ["x", "y"]
after_block = ["f"]
"""
COUNTED = ["P1", "P2", "P3", "P3#2"]


def talk(session, *, counts):
    """One reviewed turn. Those that must not count are edited, and their coders disagree."""
    turn = session.send("kept" if counts else "dropped")
    turn.wait_draft(30)
    turn.approve(None if counts else "Edited.")
    number = int(session.turns().turn.iloc[-1])
    session.label(number, str(number % 2), coder="A")
    session.label(number, str(number % 2) if counts else "other", coder="B")


def sit(study, participant, *, counts=True, repeat=False, **options):
    session = study.session(participant, **options)
    if repeat:
        talk(session, counts=False)
        session.direct("repeat")
    for answer in (2, 2 + len(study.sessions()) % 3):
        talk(session, counts=counts)
        session.proceed()
        session.proceed({"a": answer})
    return session


@pytest.fixture
def messy(study, folder):
    write(folder, {"study.toml": STUDY, "lines.toml": 'default = "A line."'})
    sit(study, "pilot", purpose="pilot", counts=False)
    assert len(study.turns()) == 2, "Pilots count until there is a participant"
    sit(study, "bad pilot", purpose="pilot", counts=False).exclude("a slip")
    sit(study, "P1"), sit(study, "P2", repeat=True), sit(study, "P3"), sit(study, "P3", sitting=2)
    sit(study, "P4", counts=False).exclude("did not try")
    sit(study, "P5", counts=False), sit(study, "P5", sitting=2, counts=False).withdraw()
    return study


def test_every_frame_chart_widget_and_report_has_the_same_people_and_numbers(messy, folder, tmp_path):
    study = messy
    for reader in (study, oz.read(folder)):
        for name in ("turns", "drafts", "blocks", "answers", "scores", "labels"):
            frame = getattr(reader, name)()
            assert sorted(set(frame.session)) == COUNTED and set(frame.purpose) == {"study"}, name
            assert len(frame) == (16 if name == "labels" else 8), name
    sessions = study.sessions().set_index("session").left_out
    assert sessions[sessions.isna()].index.tolist() == COUNTED
    assert sessions.dropna().tolist() == ["pilot", "pilot", "excluded", "withdrawn", "withdrawn"]
    for shareable in (False, True):
        exported = pd.read_parquet(study.export(tmp_path / "turns.parquet", shareable=shareable))
        assert (exported.prompt.tolist(), exported.participant.nunique()) == (["kept"] * 8, 3)

    for measure, frame in (("messages", study.blocks()), ("liking", study.blocks()), ("latency_s", study.turns())):
        own, given = study.compare(measure), study.compare(measure, frame)
        assert (own.n_a[0], own.n_b[0]) == (3, 3)
        pd.testing.assert_frame_equal(own.drop(columns="dropped"), given.drop(columns="dropped"))
    assert study.measures(None).query("measure == 'approved'")[["value", "n"]].values.tolist() == [[1, 8]]
    assert study.readiness()[["reviewed", "unedited"]].values.tolist() == [[8, 8]]
    assert study.automation()[["turns", "unedited"]].values.tolist() == [[8, 8]]
    assert study.agreement()[["turns", "value"]].values.tolist() == [[8, 1], [8, 1]]

    assert re.findall(r"n = (\d+)\)<", study.chart("latency").svg()) == ["4", "4"]
    assert re.findall(r"n = (\d+)\)<", study.chart("scores").svg()) == ["3", "3"]
    dashboard = study.dashboard()
    assert "Sessions: 4 completed. Turns: 8." in dashboard.value and study.chart("latency").image() in dashboard.value
    dashboard.close()
    coding, shown = study.coding("C", ["0", "1"]), []
    coding.send = shown.append
    coding._handle_custom_msg({"at": 0, "view": "a"}, [])
    assert shown[0]["total"] == 8
    assert "8 answered" in study._repr_html_() and "4 sessions, 8 turns" in repr(study)

    report = study.report(tmp_path / "report.html")
    method = report.method.read_text()
    for said in ("7 sessions were opened for 5 people", "data from 3 participants", "2 pilot sessions are left out"):
        assert said in method
    assert "labelled 8 shared turns for label: Cohen's kappa = 1.00" in method and ": 8 approved." in method
    assert "<td>other</td>\n      <td>8</td>\n      <td>8</td>" in report.html.read_text()


def test_include_names_what_is_left_out_and_a_session_always_has_its_own_rows(messy):
    more = {"pilot": 2, "excluded": 2, "withdrawn": 4, "repeated": 1}
    assert {name: len(messy.turns(include=name)) - 8 for name in more} == more
    assert len(messy.turns(include=list(more))) == 8 + sum(more.values()) + 2
    assert [len(messy.session(name).turns()) for name in ("pilot", "P2", "P4", "P5")] == [2, 3, 2, 2]
    assert "(n = 1)" in messy.chart("latency", "pilot").svg()


def test_an_excluded_session_leaves_the_pool_of_manual_waits(study):
    pilot = study.session("pilot", purpose="pilot")
    for _ in range(5):
        pilot.send("hi"), pilot.reply("hello")
    paced = study.session("P1", pacing={"wait_s": "manual"})
    paced.send("hi")
    assert paced.turns().target_s[0] in pilot.turns().latency_s.round(3).tolist()
    pilot.exclude("the wizard was away")
    with pytest.raises(oz.OzError, match="this study has 0"):
        study.session("P2", pacing={"wait_s": "manual"})
    paced.send("again")
    assert paced.turns().target_s.nunique() == 1, "A session under way keeps its pace"


def test_a_pilots_id_never_passes_for_a_participants(study, capsys):
    study.session("P01", purpose="pilot")
    with pytest.raises(oz.OzError, match="purpose='pilot'"):
        study.session("P01", purpose="study")
    study.session("P01")
    assert "P01 is a pilot" in capsys.readouterr().out
