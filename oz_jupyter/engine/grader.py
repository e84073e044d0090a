"""Runs the hidden tests of each block that has ended, one at a time, also after its session has."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from oz_jupyter.engine.hidden_tests import run_tests
from oz_jupyter.engine.ledger import Ledger
from oz_jupyter.engine.logged_work import logged_work
from oz_jupyter.engine.watch import UnwantedError, Watch
from oz_jupyter.model.events import Fact
from oz_jupyter.model.events.course import CodeSubmitted, TestsRun
from oz_jupyter.model.state.course import HAND_IN, Block
from oz_jupyter.model.state.session import SessionState

_NO_CODE = "No code was handed in, and the log has no notebook for this block."


class Grader:
    def __init__(self, study: Path, ledger: Ledger) -> None:
        self._study = study
        self._ledger = ledger
        self._watch = Watch()
        self._task: asyncio.Task[None] | None = None
        self._again: list[tuple[SessionState, Block]] = []
        self._changed = asyncio.Event()
        self._busy = asyncio.Lock()
        self._started = self._closing = False

    def start(self) -> None:
        if not self._started:
            self._started = True
            self._ledger.subscribe(None, self._notice)
            self._notice()

    async def catch_up(self) -> None:
        """Tries again those that could not be run, and returns when none is left."""
        sessions = self._ledger.state.sessions.values()
        blocks = [(session, block) for session in sessions for block in session.course.blocks]
        self._again = [(s, block) for s, block in blocks if block.code and block.tests and block.tests.success is None]
        self.start()
        self._notice()
        if self._task:
            await asyncio.shield(self._task)

    async def let_go(self) -> None:
        """Returns once no test runs for a session that has been withdrawn."""
        async with self._busy:
            pass

    async def close(self) -> None:
        self._closing = True
        self._notice()
        if self._task:
            await self._task

    def _notice(self) -> None:
        self._watch.check()
        self._changed.set()
        if (self._ledger.state.ungraded or self._again) and not self._closing and (not self._task or self._task.done()):
            self._task = asyncio.create_task(self._run())

    def _owed(self) -> Iterator[tuple[SessionState, Block]]:
        state = self._ledger.state
        for session in map(state.sessions.__getitem__, state.ungraded):
            yield from ((session, block) for block in session.course.blocks if block.gradable and not block.tests)

    async def _run(self) -> None:
        while not self._closing and (owed := [*self._owed(), *self._again]):
            self._changed.clear()
            now = self._ledger.now()
            session, block = min(owed, key=lambda each: _wait_s(each[1], now))
            if wait_s := _wait_s(block, now):
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._changed.wait(), wait_s)
                continue
            self._again = [each for each in self._again if each[1] is not block]
            with suppress(UnwantedError):
                await self._grade(session, block)

    async def _grade(self, session: SessionState, block: Block) -> None:
        assert block.task
        if block.lacks_work:
            work = await asyncio.to_thread(logged_work, self._study, session.id, *block.span)
            if work and not (block.code and block.task.unchanged(work.cells)):
                replayed = [Fact(CodeSubmitted(entry=block.entry, source="log", **work._asdict()))]
                await self._ledger.record(session.id, lambda: replayed if block.lacks_work else [])
        graded = block.code
        result = TestsRun(entry=0, output=_NO_CODE)
        if block.code and session.status != "withdrawn":
            # Where tests can run is a fact about this computer, so the study file's latest word on it holds.
            latest = self._ledger.state.design.procedure.tests_run_in
            procedure = session.course.design.procedure.model_copy(update={"tests_run_in": latest})
            async with self._busy:
                run = run_tests(self._study, session.id, procedure, block.task, block.code.cells)
                result = await self._watch.run(lambda: session.status != "withdrawn" and not self._closing, run)
        # If better code has come meanwhile, the block is still owed.
        facts = [Fact(result.model_copy(update={"entry": block.entry}))]
        await self._ledger.record(session.id, lambda: facts if block.code is graded else [])


def _wait_s(block: Block, now: datetime) -> float:
    """For the browser to hand in."""
    return 0 if block.code or not block.ended_at else max((block.ended_at + HAND_IN - now).total_seconds(), 0)
