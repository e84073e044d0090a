"""Reads the files that each block's settings name, and logs when the participant comes and goes."""

import asyncio

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.engine.named_files import FileRequest
from oz_jupyter.engine.service import EngineApi, Service
from oz_jupyter.engine.session_context import SessionContext
from oz_jupyter.engine.session_service import SessionService
from oz_jupyter.features.procedure.events import BlockPrepared
from oz_jupyter.features.procedure.state import Block, progress_of
from oz_jupyter.features.procedure.steps import attendance


class ProcedureService(Service):
    """Keeps a session running while its procedure has a clock."""

    def needs_runtime(self, session: SessionState) -> bool:
        progress = progress_of(session)
        return bool(progress.deadline or progress.design.procedure.abandons)

    def attach(self, context: SessionContext) -> SessionService:
        return BlockLoader(self.engine, context)


class BlockLoader(SessionService):
    """Prepares each block as one session enters it."""

    def __init__(self, engine: EngineApi, context: SessionContext) -> None:
        self._engine = engine
        self._context = context
        self._task: asyncio.Task[None] | None = None

    def notice(self) -> None:
        if self._unprepared and (self._task is None or self._task.done()):
            self._task = asyncio.create_task(self._run())

    def attend(self, *, arrived: bool) -> None:
        context = self._context
        if progress_of(context.session).steps and not context.closing:
            context.event_store.record(
                context.session.id, lambda: attendance(context.session, present=context.present > 0)
            )

    async def ready(self) -> None:
        """So that no message meets the last block's tools or canned replies."""
        if self._task and not self._task.done():
            await asyncio.wait([self._task])

    @property
    def _unprepared(self) -> Block | None:
        block = progress_of(self._context.session).block
        return block if block and not block.prepared and not self._context.closing else None

    async def _run(self) -> None:
        while block := self._unprepared:
            await self._prepare(block)

    async def _prepare(self, block: Block) -> None:
        context, session = self._context, self._context.session
        try:
            loaded = await self._engine.load_files(
                FileRequest(session.id, session.phase.design, session, session.settings)
            )
        except OzError as error:
            loaded = None
            context.warn(f"This block runs without a file that it needs. {error} Then run the session's cell again.")

        def rule() -> list[PendingEvent]:
            events = [*(loaded(session) if loaded else []), PendingEvent(BlockPrepared())]
            return events if progress_of(session).block is block else []

        await context.record(rule)
