"""Runs a drill's check on the code that a trainee sent, one reply at a time, also after the drill has ended."""

import ast
import asyncio
import re
from contextlib import suppress
from pathlib import Path

from oz_jupyter.engine.checker import code_of
from oz_jupyter.engine.hidden_tests import run_tests
from oz_jupyter.engine.ledger import Ledger
from oz_jupyter.engine.watch import UnwantedError, Watch
from oz_jupyter.model.design.procedure import Procedure
from oz_jupyter.model.design.tasks import Task
from oz_jupyter.model.events import Fact
from oz_jupyter.model.events.course import TestsRun
from oz_jupyter.model.events.training import CodeChecked
from oz_jupyter.model.parts import parts_of, text_of
from oz_jupyter.model.settings.places import Place
from oz_jupyter.model.state.session import SessionState
from oz_jupyter.model.training.scenario import Line

_SECONDS = 10.0
_DEFINES = r"(?m)^(?:(?:async def|def|class) +{0}\b|{0} *=(?!=))"
_CURE = "Under [design], set tests_run_in to a sandbox or a container that works here. Then call study.grade()."


class DrillChecker:
    def __init__(self, study: Path, ledger: Ledger) -> None:
        self._study, self._ledger = study, ledger
        self._owed = ledger.state.training.unchecked
        self._watch = Watch()
        self._task: asyncio.Task[None] | None = None
        self._sound: set[tuple[str, Line]] = set()
        """The checks that are known to tell their own drafts apart here, each with its scenario's setup."""
        self._started = self._closing = False

    def start(self) -> None:
        if not self._started:
            self._started = True
            self._ledger.subscribe(None, self._notice)
            self._notice()

    async def catch_up(self) -> None:
        """Try again the checks that could not be run, and return when none is left."""
        self.start()
        await self._finish()
        for session in list(self._ledger.state.sessions.values()):
            for turn, checked in list(session.practice.checks.items()) if session.practice else ():
                if checked.passed is None:
                    self._owed[session.id, turn] = None
        self._notice()
        await self._finish()

    async def close(self) -> None:
        self._closing = True
        self._notice()
        await self._finish()

    async def _finish(self) -> None:
        if self._task:
            await asyncio.shield(self._task)

    def _notice(self) -> None:
        self._watch.check()
        if self._owed and not self._closing and (not self._task or self._task.done()):
            self._task = asyncio.create_task(self._run())

    async def _run(self) -> None:
        while self._owed and not self._closing:
            session, turn = next(iter(self._owed))
            with suppress(UnwantedError):
                await self._record(self._ledger.state.sessions[session], turn)

    async def _record(self, session: SessionState, turn: int) -> None:
        def wanted() -> bool:
            return (session.id, turn) in self._owed and not self._closing

        checked = await self._watch.run(wanted, self._check(session, turn))
        await self._ledger.record(session.id, lambda: [Fact(checked, turn)])

    async def _check(self, session: SessionState, turn: int) -> CodeChecked:
        assert session.practice
        run, shown = session.practice.run, session.turns[turn].shown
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
        place = self._ledger.state.design.procedure.tests_run_in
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
