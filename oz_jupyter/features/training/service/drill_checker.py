"""Runs a drill's check on the code that a trainee sent, one reply at a time, also after the drill has ended."""

import ast
import re
from pathlib import Path

from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.parts import parts_of, text_of
from oz_jupyter.core.settings.places import Place
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.engine.event_store import EventStore
from oz_jupyter.engine.watchdog import Backlog
from oz_jupyter.features.checks.feature import code_of
from oz_jupyter.features.grading.service.hidden_tests import run_tests
from oz_jupyter.features.procedure.design.procedure import Procedure
from oz_jupyter.features.procedure.design.study import design_of
from oz_jupyter.features.procedure.design.tasks import Task
from oz_jupyter.features.procedure.events import TestsRun
from oz_jupyter.features.training.events import CodeChecked
from oz_jupyter.features.training.scenario import Line
from oz_jupyter.features.training.state import Practice, Training, failed_checks

_SECONDS = 10.0
_DEFINES = r"(?m)^(?:(?:async def|def|class) +{0}\b|{0} *=(?!=))"
_CURE = "Under [design], set tests_run_in to a sandbox or a container that works here. Then call study.grade()."


class DrillChecker:
    """Runs the check on the code in each trainee's reply, one at a time."""

    def __init__(self, study: Path, event_store: EventStore) -> None:
        self._study, self._event_store = study, event_store
        self._owed = Training.of(event_store.state).unchecked
        self._backlog = Backlog(lambda: None if self._closing else next(iter(self._owed), None), self._record)
        self._sound: set[tuple[str, Line]] = set()
        """The checks that are known to tell their own drafts apart here, each with its scenario's setup."""
        self._started = self._closing = False

    def start(self) -> None:
        if not self._started:
            self._started = True
            self._event_store.subscribe(None, self._backlog.notice)
            self._backlog.notice()

    async def catch_up(self) -> None:
        """Try again the checks that could not be run, and return when none is left."""
        self.start()
        await self._backlog.finish()
        for session in self._event_store.state.sessions.values():
            for turn in failed_checks(session):
                self._owed[session.id, turn] = None
        await self._backlog.finish()

    async def close(self) -> None:
        self._closing = True
        await self._backlog.finish()

    async def _record(self, owed: tuple[str, int]) -> None:
        session, turn = self._event_store.state.sessions[owed[0]], owed[1]

        def wanted() -> bool:
            return (session.id, turn) in self._owed and not self._closing

        checked = await self._backlog.run(wanted, self._check(session, turn))
        await self._event_store.record(session.id, lambda: [PendingEvent(checked, turn)])

    async def _check(self, session: SessionState, turn: int) -> CodeChecked:
        practice = Practice.of(session)
        run, shown = practice.run, session.turns[turn].reply.shown
        line = run.line_of(session, turn)
        if not (line and line.check and run.scenario):
            return CodeChecked(passed=None, output="It has no check.")
        code, setup = code_of(shown) or _unfenced(text_of(shown)), run.scenario.setup
        # A fragment, another name, or the faulty code quoted beside its repair would fail through no fault of its own.
        for name in _names_checked(line):
            if len(re.findall(_DEFINES.format(name), code)) != 1:
                return CodeChecked(passed=None, output=f"The reply does not have exactly one whole `{name}`.")
        if not code.strip():
            return CodeChecked(passed=None, output="The reply has no code.")
        if flaw := await self._flaw(line, setup):
            return CodeChecked(passed=None, output=flaw)
        result = await self._test(line, setup, code)
        return CodeChecked(passed=result.success, output=_last_note(result))

    async def _flaw(self, line: Line, setup: str) -> str | None:
        """Return why the check cannot be trusted here. It has to pass the good draft, and fail the faulty one."""
        if (setup, line) in self._sound:
            return None
        for draft, good in ((line.draft, True), (line.faulty, False)):
            if draft:
                result = await self._test(line, setup, code_of(parts_of(draft)))
                if result.success is None:
                    return _last_note(result)
                if result.success != good:
                    verdict = "fails its own good" if good else "passes its own faulty"
                    return f"The drill's check {verdict} draft. {_last_note(result)}".strip()
        self._sound.add((setup, line))
        return None

    async def _test(self, line: Line, setup: str, code: str) -> TestsRun:
        # A trainee holds only a link, so their code never runs without isolation.
        place = design_of(self._event_store.state).procedure.tests_run_in
        procedure = Procedure(tests_s=_SECONDS, tests_run_in=place if place.isolated else Place(kind="sandbox"))
        task = Task(name="check", tests=line.check, code=setup, solution=code_of(parts_of(line.draft or "")))
        return await run_tests(self._study, "#drills", procedure, task, [setup, code], cure=_CURE)


def _unfenced(text: str) -> str:
    """Return a reply that is nothing but code, typed with no fence."""
    try:
        ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ""
    return text


def _names_checked(line: Line) -> list[str]:
    """Return the names that the draft defines and the check uses."""
    code = code_of(parts_of(line.draft or line.faulty or ""))
    used = sorted(set(re.findall(r"\w+", line.check or "")))
    return [name for name in used if re.search(_DEFINES.format(name), code)]


def _last_note(result: TestsRun) -> str:
    if result.success is None:
        return " ".join(result.output.split())
    return "" if result.success else re.sub(r"^Line \d+ of the tests: ", "", result.output.rpartition("\n")[2])
