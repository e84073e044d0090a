"""Takes back what an agent did to its workspace for a draft that never went out."""

import asyncio
from pathlib import Path
from typing import Literal

from oz_jupyter.core.settings.backend import Backend
from oz_jupyter.core.state.agents import Work
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.engine.session_context import SessionContext
from oz_jupyter.runner.workspace import Workspace

Fate = Literal["sent", "dropped", "undecided"]


class Rollback:
    """One workspace's way back. A file names the attempt that has changed it, so that a restart forgets nothing."""

    def __init__(self, context: SessionContext, backend: Backend, workspace: Workspace, marker: Path) -> None:
        self._backend = backend
        self._context = context
        self._workspace = workspace
        self._marker = marker
        self._lock = asyncio.Lock()
        numbers = marker.read_text().split() if marker.exists() else ()
        self._changed_by = (int(numbers[0]), int(numbers[1])) if len(numbers) == 2 else None

    @property
    def owed(self) -> bool:
        """Whether the attempt that changed the workspace has met its fate."""
        return self._changed_by is not None and _fate(self._context.session, *self._changed_by) != "undecided"

    def is_for(self, work: Work) -> bool:
        """Return whether that attempt may have changed the workspace."""
        return self._changed_by == (work.turn.number, work.attempt.number)

    async def before_change(self, work: Work) -> None:
        """Get ready for an attempt to change the workspace. A draft that calls no tool never comes here."""
        async with self._lock:
            if self._changed_by is None and not any(service.restores for service in self._context.services):
                await self._workspace.checkpoint()
            self._mark(work)

    async def settle(self, next_up: Work | None = None) -> None:
        """Keep or take back the last attempt's changes. They stay open if `next_up` is to revise that attempt."""
        if self._changed_by is None:
            return
        pipeline = next_up and next_up.turn.pipeline
        revised = pipeline and pipeline.feedback is not None and pipeline.carry
        if next_up and revised and (next_up.turn.number, revised.number) == self._changed_by:
            self._mark(next_up)
            return
        if _fate(self._context.session, *self._changed_by) != "sent":
            service = next((service for service in self._context.services if service.restores), None)
            await (service.restore(self._workspace, self._backend) if service else self._workspace.rollback())
        self._marker.unlink(missing_ok=True)
        self._changed_by = None

    def _mark(self, work: Work) -> None:
        if not self.is_for(work):
            self._marker.write_text(f"{work.turn.number} {work.attempt.number}")
            self._changed_by = work.turn.number, work.attempt.number


def _fate(session: SessionState, number: int, attempt_number: int) -> Fate:
    turn = session.turns.get(number)
    if turn is None or attempt_number > len(turn.attempts):
        return "dropped"
    attempt, picked = turn.attempts[attempt_number - 1], turn.reply.picked
    if turn.status == "open":
        carried = turn.pipeline is not None and turn.pipeline.carry is attempt
        return "undecided" if carried or attempt.status in ("drafting", "ready") else "dropped"
    # At a stage, the operator's edit of a draft is an attempt of its own.
    edited = picked and picked.operator and picked.backend == attempt.backend and attempt.role == "generate"
    return "sent" if turn.status == "answered" and (picked is attempt or edited) else "dropped"
