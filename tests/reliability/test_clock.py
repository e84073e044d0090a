"""The computer's clock is set in the middle of a session."""

import time
from datetime import UTC, datetime, timedelta

import pytest

from tests.wire import Wire

DAY = 86_400


@pytest.fixture
def set_clock(monkeypatch):
    real = time.time
    return lambda seconds: monkeypatch.setattr(time, "time", lambda: real() + seconds)


def test_a_clock_set_back_stalls_no_veto_and_makes_no_wait_negative(study, set_clock):
    session = study.session("P01", backend="rehearsal", level="veto", veto_s=0.3)
    with Wire.of(session.link()), Wire.of(session.link("operator")):
        turn = session.send("[[say sent]]")
        set_clock(-DAY)
        assert turn.wait_reply(30) == "sent"
    assert 0.3 <= study.turns().latency_s[0] < DAY / 2


def test_a_clock_set_forward_ends_no_veto_and_is_in_nobodys_wait(study, set_clock):
    session = study.session("P01", backend="rehearsal", level="veto", veto_s=600)
    with Wire.of(session.link()):
        turn = session.send("[[say drafted]]")
        turn.wait_draft(30)
        set_clock(DAY)
        with Wire.of(session.link("operator")):  # Its coming has every timer worked out again.
            study.session("P02")
            turn.approve("edited")
    assert study.turns().decision.tolist() == ["edited"]
    assert study.turns().latency_s[0] < DAY / 2


def test_a_corrected_clock_is_taken_up_between_participants(study, set_clock):
    study.session("P01").end()
    set_clock(DAY)
    study.session("P02")
    assert (study.sessions().started_at > datetime.now(UTC) + timedelta(hours=12)).tolist() == [False, True]


@pytest.mark.parametrize("jump", [DAY, -DAY])
def test_a_reload_after_the_clock_was_set_changes_no_wait(study, set_clock, jump):
    session, began = study.session("P01"), time.monotonic()
    session.send("hello")
    asked = time.monotonic()
    set_clock(jump)
    link, reloading = session.link(), time.monotonic()
    with Wire.of(link):
        session.reply("Hi.")
    assert reloading - asked <= study.turns().latency_s[0] <= time.monotonic() - began
