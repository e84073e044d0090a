"""A session that is at rest is not read until somebody asks about it, and then is just as it was."""

import secrets
import shutil
from pathlib import Path

import pytest

import oz_jupyter as oz
from oz_jupyter.core.folds.fold import fold
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.state.outline import load
from oz_jupyter.core.views.backstage import session_view
from oz_jupyter.core.views.curtain import curtain
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.log.loading import catch_up
from oz_jupyter.log.reading import LogReader
from oz_jupyter.log.session_folder import SessionFolder
from tests.designs import write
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


def test_a_state_with_resting_sessions_is_the_state_that_every_event_gives(folder):
    """On the sample that has every kind of event."""
    shutil.copytree(SAMPLE, folder)
    oz.Study(folder).close()
    log, whole, lazy, seat = LogReader(folder), FEATURES.new_state(), FEATURES.new_state(), Seat(role="operator")
    for event in log.events():
        fold(whole, event)
    catch_up(lazy, log, commands=True)
    assert list(lazy.sessions) == list(whole.sessions) and 0 < len(lazy.loaded()) < len(lazy.sessions)
    for kind, part in whole.slices.items():
        assert repr(kind.of(lazy)).partition("changed")[0] == repr(part).partition("changed")[0]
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
