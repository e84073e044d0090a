"""Work that arrives from a second window, or after a cut."""

import pytest

from tests.designs import write
from tests.wire import Wire

STUDY = """
[tasks.double]
code = "def f(x): ..."
tests = "tests.py"
[tasks.other]
prompt = "Talk."
[design]
order = "fixed"
after = ["umux_lite"]
[forms.umux_lite]
items = ["One.", "Two."]
"""
STARTER, SOLVED = "def f(x): ...", "def f(x): return 2 * x"


@pytest.fixture
def started(study, folder):
    def started(tests="assert f(2) == 4"):
        write(folder, {"study.toml": STUDY, "tests.py": tests})
        session = study.session("P01")
        wire = Wire.of(session.link())
        wire.ask("proceed", page=1, action="start")
        return session, wire

    return started


def result(study):
    study.grade()
    return study.blocks()[["code", "code_from", "success"]].values.tolist()[0]


def report(wire, view, *items):
    stamp = {"client_time": "2030-01-01T00:00:00Z", "view": view}
    snapshot = {"type": "snapshot", "cells": [{"id": "a", "source": STARTER}]}
    wire.ask("track", page=1, items=[each | stamp for each in (snapshot, *items)])


def test_an_unused_window_does_not_replace_the_work(study, started):
    _, wire = started()
    report(wire, "a", {"type": "edit", "cell": "a", "by": "typing", "start": 10, "end": 13, "text": "return x"})
    report(wire, "b")
    wire.ask("proceed", page=1, cells=[STARTER])
    assert result(study) == ["def f(x): return x", "log", False]
    for cells in ([SOLVED], [STARTER], ["x = 1"]):
        wire.ask("hand in", page=1, cells=cells)
        assert result(study) == [SOLVED, "late", True]


def test_what_was_queued_in_one_block_does_not_land_in_the_next(study, started):
    session, wire = started()
    session.direct("skip")
    assert "has ended" in wire.ask("send", page=1, text="too late")["message"]
    wire.ask("proceed", page=2, action="start")
    report(wire, "a")
    assert study.turns().empty and study.cells().empty


def test_answers_that_arrive_after_the_session_was_given_up_are_kept(study, started):
    session, wire = started()
    session.proceed(code=SOLVED), session.proceed()
    session.end("abandoned")
    names = [item["name"] for item in study._design().model_dump()["forms"]["umux_lite"]["items"]]
    for value in (7, 1):
        wire.ask("proceed", page=3, answers=dict.fromkeys(names, value))
    assert study.scores().score.tolist() == [100]


def test_going_back_by_mistake_costs_no_finished_block(study, started):
    session, _ = started()
    session.proceed(code=SOLVED)
    session.direct("back"), session.direct("skip")
    assert result(study) == [SOLVED, "participant", True]


CASE = "import unittest\nclass Checks(unittest.TestCase):\n def test_a(self): assert f(2) == 4\n"


@pytest.mark.parametrize(
    ("tests", "code", "success"),
    [
        ("def check(candidate): assert candidate(2) == 4", STARTER, None),
        ("async def test_a(): assert f(2) == 4", STARTER, False),
        (CASE, STARTER, False),
        (CASE + "unittest.main()", SOLVED, True),
        ("assert f(2) == 4", "def f(x):\n display(x)\n return 2 * x\nf?\nfiles = !ls\nt = %timeit -o f(2)", True),
    ],
)
def test_only_a_check_that_ran_can_pass_and_notebook_habits_do_not_fail_one(study, started, tests, code, success):
    started(tests)[0].proceed(code=code)
    study.grade()
    assert study.blocks().success.dropna().tolist() == ([] if success is None else [success])
