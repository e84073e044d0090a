"""Runs the hidden tests of each block that has ended, one at a time, also after its session has."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.engine.service import EngineApi, Service
from oz_jupyter.engine.watchdog import UnwantedError, Watchdog
from oz_jupyter.features.grading.feature import Ungraded, may_retry
from oz_jupyter.features.grading.service.hidden_tests import HandedIn, run_tests
from oz_jupyter.features.grading.service.logged_code import logged_code
from oz_jupyter.features.procedure.design.study import design_of
from oz_jupyter.features.procedure.events import CodeSubmitted, TestsRun
from oz_jupyter.features.procedure.state import HAND_IN, Block, progress_of
from oz_jupyter.features.project.changes import whole
from oz_jupyter.features.project.state import Project, handed_in

_NO_CODE = "No code was handed in, and the log has no notebook for this block."
_TOO_LARGE = "The tests failed, but lacked the changes to {}, which was too large to hand in. So the result is unknown."
_NO_PROJECT = "The block's project could not be opened, so nothing was handed in."


class Grader(Service):
    """Grades a study's blocks."""

    def __init__(self, engine: EngineApi) -> None:
        super().__init__(engine)
        self._study = engine.folder
        self._event_store = engine.event_store
        self._watchdog = Watchdog()
        self._task: asyncio.Task[None] | None = None
        self._again: list[tuple[SessionState, Block]] = []
        self._changed = asyncio.Event()
        self._busy = asyncio.Lock()
        self._started = self._closing = False

    def start(self) -> None:
        if not self._started:
            self._started = True
            self._event_store.subscribe(None, self._notice)
            self._notice()

    async def catch_up(self) -> None:
        """Tries again those that could not be run, and returns when none is left."""
        sessions = self._event_store.state.loaded()
        blocks = [(session, block) for session in sessions for block in progress_of(session).blocks]
        self._again = [(session, block) for session, block in blocks if may_retry(block)]
        self.start()
        self._notice()
        if self._task:
            await asyncio.shield(self._task)

    async def erase(self, session: SessionState) -> None:
        """Returns once no test runs for a session that has been withdrawn."""
        async with self._busy:
            pass

    async def close(self) -> None:
        self._closing = True
        self._notice()
        if self._task:
            await self._task

    def _notice(self) -> None:
        self._watchdog.check()
        self._changed.set()
        owed = Ungraded.of(self._event_store.state).sessions or self._again
        if owed and not self._closing and (not self._task or self._task.done()):
            self._task = asyncio.create_task(self._run())

    def _owed(self) -> Iterator[tuple[SessionState, Block]]:
        state = self._event_store.state
        for session in map(state.sessions.__getitem__, Ungraded.of(state).sessions):
            yield from ((session, block) for block in progress_of(session).blocks if block.gradable and not block.tests)

    async def _run(self) -> None:
        while not self._closing and (owed := [*self._owed(), *self._again]):
            self._changed.clear()
            now = self._event_store.now()
            session, block = min(owed, key=lambda each: _wait_s(each[1], now))
            if wait_s := _wait_s(block, now):
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._changed.wait(), wait_s)
                continue
            self._again = [owed for owed in self._again if owed[1] is not block]
            with suppress(UnwantedError):
                await self._grade(session, block)

    async def _grade(self, session: SessionState, block: Block) -> None:
        assert block.task
        if block.lacks_work and not block.has_project:
            work = await asyncio.to_thread(logged_code, self._study, session.id, *block.span)
            if work and not (block.code and block.task.unchanged(work.cells)):
                replayed = [PendingEvent(CodeSubmitted(entry=block.entry, source="log", **work._asdict()))]
                await self._event_store.record(session.id, lambda: replayed if block.lacks_work else [])
        project = handed_in(session, block.entry)
        graded = _work(block, project)
        result = TestsRun(entry=0, output=_NO_PROJECT if block.has_project else _NO_CODE)
        edited = project and (project.folder or project.history)
        if (edited or (block.code and not block.has_project)) and session.status != "withdrawn":
            # Where tests can run is a fact about this computer, so the study file's latest word on it holds.
            latest = design_of(self._event_store.state).procedure.tests_run_in
            procedure = progress_of(session).design.procedure.model_copy(update={"tests_run_in": latest})
            async with self._busy:
                files = HandedIn(whole(session, project.files), [*project.start]) if project else None
                cells = block.code.cells if block.code else [block.task.code]
                run = run_tests(self._study, session.id, procedure, block.task, cells, files=files)
                result = await self._watchdog.run(lambda: session.status != "withdrawn" and not self._closing, run)
        if project and project.too_large and result.success is False:
            lacking = ", ".join(sorted(project.too_large))
            result = TestsRun(entry=0, output=f"{_TOO_LARGE.format(lacking)}\n\n{result.output}")
        # If better code has come meanwhile, the block is still owed.
        events = [PendingEvent(result.model_copy(update={"entry": block.entry}))]
        await self._event_store.record(session.id, lambda: events if _work(block, project) == graded else [])


def _work(block: Block, project: Project | None) -> object:
    return block.code, project and (project.files, project.too_large)


def _wait_s(block: Block, now: datetime) -> float:
    """For the browser to hand in."""
    complete = block.code or (block.has_project and block.outcome == "submitted")
    return 0 if complete or not block.ended_at else max((block.ended_at + HAND_IN - now).total_seconds(), 0)
