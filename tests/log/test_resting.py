"""A session that is at rest is not read until somebody asks about it, and then is just as it was."""

import secrets
import shutil
from pathlib import Path

import pandas as pd
import pytest

import oz_jupyter as oz
from oz_jupyter.core.folds.fold import fold
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.state.outline import load
from oz_jupyter.core.views.backstage import session_view
from oz_jupyter.core.views.curtain import curtain
from oz_jupyter.features.examples.feature import examples_for
from oz_jupyter.features.promotion.state import Promotions
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.features.training.state import Training
from oz_jupyter.features.training.view import board, station
from oz_jupyter.log.loading import catch_up
from oz_jupyter.log.reading import LogReader
from oz_jupyter.log.session_folder import SessionFolder
from tests.designs import write
from tests.features.training.trainee import FAST, Trainee, board_link
from tests.log.format_1 import write_studies
from tests.wire import Wire

SAMPLE = max(Path(__file__).parents[1].glob("releases/*/study"))
TYPED = {"type": "edit", "view": "a", "by": "typing", "start": 0, "end": 0, "client_time": "2026-01-01T00:00:00Z"}


@pytest.fixture
def opened(monkeypatch):
    """The sessions whose events this process has read from their folders."""
    names, read = set(), SessionFolder.read
    monkeypatch.setattr(SessionFolder, "read", lambda own, wanted: names.add(own.filed.session) or read(own, wanted))

    def since_last_asked():
        found = names - {""}
        names.clear()
        return found

    return since_last_asked


def test_a_study_runs_and_is_analysed_without_reading_a_finished_session(folder, opened):
    write_studies({folder: 1}, people=3, turns=1, keystrokes=5)
    oz.Study(folder).close()
    opened()
    with oz.Study(folder) as study:
        (session := study.session("P04")).send("hello")
        assert study.sessions().plan_row.tolist() == [1, 2, 3, 4]
        with Wire.of(study.link("operator")) as operator:
            assert [view["status"] for view in operator.first["sessions"]] == ["completed"] * 3 + ["open"]
        assert len(study.blocks()) == 10 and len(study.measures()) and len(study.compare("time_s")) == 3
        assert all(len(getattr(study, name)()) for name in ("turns", "drafts", "cells", "answers", "scores"))
        assert "4 sessions" in repr(study) and "3 completed" in study._repr_html_()
        study.export(folder / "turns.csv", shareable=True)
        session.withdraw()
        assert opened() == set()
        with Wire.of(study.link("operator"), watch="P02") as operator:
            assert len(operator.first["turns"]) == 3
        assert opened() == {"P02"}


def test_the_open_link_knows_a_finished_participant_without_reading_them(folder, opened):
    def enrol(study, given):
        with Wire.of(study.link()) as page:
            return page.ask("enrol", visit=secrets.token_hex(16), ref=page.first["ref"], given_id=given)

    write(folder, {"study.toml": '[design]\nconsent = "Yes?"\nrecruiter_id = "PID"\ncap = 2'})
    with oz.Study(folder) as study:
        enrol(study, "abc"), study.session("R001").end()
    opened()
    with oz.Study(folder) as study:
        assert "a session already" in enrol(study, "ABC")["message"]
        assert enrol(study, "def")["type"] == "ack" and "all the participants" in enrol(study, "ghi")["message"]
        assert opened() == set()


def test_an_idle_session_carries_on_and_a_report_that_is_sent_again_counts_once(folder, opened):
    for _ in range(2):
        with oz.Study(folder) as study:
            assert opened() == set()
            with Wire.of((session := study.session("P01")).link()) as page:
                assert page.ask("track", id="once", items=[TYPED])["type"] == "ack"
                session.send("hello"), session.reply("hi")
                shown = page.transcript()
        opened()
    assert shown == [("you", "hello"), ("assistant", "hi")] * 2
    assert oz.read(folder).code_events().kind.tolist() == ["cell.edited"]


def test_promotions_and_their_evidence_outlast_the_study_without_reading_every_session(folder, opened):
    def answer(study, name, turns):
        session = study.session(name, backend="rehearsal", level="review", promote={"threshold": 0.4})
        for _ in range(turns):
            (turn := session.send("hello")).wait_draft(60), turn.approve()
        return session

    with oz.Study(folder) as study:
        first, second = answer(study, "P01", 1), answer(study, "P02", 2)
        with Wire.of(second.link("operator")), Wire.of(study.link("operator")) as operator:
            assert operator.ask("move", session="P02", kind="other")["type"] == "ack"
        (turn := first.send("hello")).wait_draft(60), turn.approve()
        first.end(), second.end()
        before = study.automation()
    opened()
    with oz.Study(folder) as study:
        assert opened() == set()
        pd.testing.assert_frame_equal(study.automation(), before)
        assert opened() == {"P02"}, "The latest, for its settings."
        assert before[["level", "turns"]].values.tolist() == [["veto", 1]]
        answer(study, "P03", 1)
        assert study.turns().level.tolist()[-1] == "veto" and study.automation().turns.tolist() == [2]
        assert opened() == set()


def test_only_the_sessions_that_give_examples_are_read_and_saved_replies_need_none(folder, opened):
    with oz.Study(folder) as study:
        for name, turns in (("early", 1), ("late", 5)):
            session = study.session(name, examples="study")
            for number in range(turns):
                session.send("Well?"), session.reply(f"{name} {number}")
            with Wire.of(session.link("operator")) as operator:
                assert operator.ask("save", session=name, text=f"saved by {name}")["type"] == "ack"
            session.end()
    opened()
    with oz.Study(folder) as study:
        session = study.session("taker", backend="rehearsal", examples="study")
        with Wire.of(session.link("operator"), watch="taker") as operator:
            assert [one["text"] for one in operator.first["toolkit"]["canned"]] == ["saved by early", "saved by late"]
        assert opened() == set()
        session.send("And now?").wait_reply(60)
        assert opened() == {"late"}
        session.end()
    catch_up(state := FEATURES.new_state(), LogReader(folder), commands=False)
    given = examples_for(state, taker := state.sessions["taker"], taker.turns[1])
    assert [example.reply for _, example in given] == [f"late {number}" for number in range(5)]
    with oz.Study(folder) as study:
        study.session("late").withdraw()
        assert study.events().query("kind == 'examples.recalled'").session.tolist() == ["taker"]
    assert not [path for path in folder.rglob("*") if path.is_file() and b"saved by late" in path.read_bytes()]


def test_a_finished_drill_is_read_when_its_marks_are_asked_for_and_can_still_be_judged(folder, opened):
    with oz.Study(folder) as study:
        trainee = Trainee(study.drill("Ann", "three-at-once", speed=FAST))
        result = trainee.play(lambda prompt, draft: "Hard to say.")
        trainee.close()
        before, sessions = study.classroom().marks(), set(study.classroom().marks().session)
    opened()
    with oz.Study(folder) as study:
        study.session("P01").send("hello")
        assert len(sessions) == 3 and opened() == set()
        with Wire.of(board_link(study)) as page:
            assert [run["to_judge"] for run in page.first["finished"]] == [result["to_judge"]] == [9]
        assert opened() == sessions
        pd.testing.assert_frame_equal(study.classroom().marks(), before)
    with oz.Study(folder) as study:
        study.classroom().judge(before.session.iloc[-1], int(before.turn.iloc[-1]), True)
        assert study.drills().to_judge.tolist() == [8]
        study.session(before.session.iloc[-1]).withdraw()
    assert oz.read(folder).drills().empty


def test_a_state_with_resting_sessions_is_the_state_that_every_event_gives(folder):
    """On the sample that has every kind of event."""
    shutil.copytree(SAMPLE, folder)
    oz.Study(folder).close()
    log, whole, lazy, seat = LogReader(folder), FEATURES.new_state(), FEATURES.new_state(), Seat(role="operator")
    for event in log.events():
        fold(whole, event)
    catch_up(lazy, log, commands=True)
    assert list(lazy.sessions) == list(whole.sessions) and 0 < len(lazy.loaded()) < len(lazy.sessions)
    for kind in whole.slices.keys() - {Promotions, Training}:
        assert repr(kind.of(lazy)) == repr(kind.of(whole))
    assert Promotions.of(lazy).routes == Promotions.of(whole).routes != {}
    assert Training.of(lazy).active_at == Training.of(whole).active_at
    for name, session in whole.sessions.items():
        for _ in ("from its outline", "loaded"):
            own, facts = lazy.sessions[name], [fact for feature in FEATURES for fact in feature.facts]
            assert [fact(own) for fact in facts] == [fact(session) for fact in facts]
            if not session.control.managed:
                views = (
                    session_view(*pair, seat).model_dump(exclude={"backends"})
                    for pair in ((lazy, own), (whole, session))
                )
                assert next(views) == next(views)
            load(own)
        assert curtain(own, 0, event.time) == curtain(session, 0, event.time) and own.commands == session.commands
    catch_up(lazy := FEATURES.new_state(), log, commands=True)
    classes = Training.of(lazy), Training.of(whole)
    assert board(classes[0], (), (), (), None, event.time) == board(classes[1], (), (), (), None, event.time)
    for student in classes[1].students:
        assert station(classes[0], student, event.time) == station(classes[1], student, event.time)
