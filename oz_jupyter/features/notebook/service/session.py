"""Keeps each session's live notebook, and takes commands and tool calls to it."""

from collections.abc import Sequence

from pydantic import JsonValue

from oz_jupyter.core.commands import SessionCommand
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.settings.settings import AgentSlot
from oz_jupyter.core.state.agents import Work
from oz_jupyter.core.tools import ToolResult
from oz_jupyter.engine.service import Service
from oz_jupyter.engine.session_context import SessionContext
from oz_jupyter.engine.session_service import SessionService
from oz_jupyter.features.notebook.commands import RunCell
from oz_jupyter.features.notebook.events import CellRequested
from oz_jupyter.features.notebook.service.calls import NotebookCalls
from oz_jupyter.features.notebook.service.live_notebook import LiveNotebook
from oz_jupyter.features.notebook.tools import NOTEBOOK_TOOLS


class SessionNotebook(SessionService):
    """One session's live notebook."""

    def __init__(self, context: SessionContext) -> None:
        self.live = LiveNotebook(lambda: context.event_store.publish(context.session.id))
        self._context = context
        self._calls: dict[AgentSlot, NotebookCalls] = {}

    def check(self, command: SessionCommand) -> None:
        if isinstance(command, RunCell):
            self.live.require()

    async def after(self, events: Sequence[PendingEvent]) -> None:
        for event in events:
            if isinstance(event.body, CellRequested) and self.live.lead:
                self.live.lead.run(event.body)

    async def call_tool(self, work: Work | None, name: str, arguments: JsonValue) -> ToolResult | None:
        if name not in NOTEBOOK_TOOLS:
            return None
        if work is None:
            return ToolResult("error", "This tool works only in a reply to the participant.")
        calls = self._calls.get(work.attempt.slot)
        if calls is None or calls.work is not work:
            calls = self._calls[work.attempt.slot] = NotebookCalls(self._context, self.live, work)
        return await calls.call(name, arguments)

    async def close(self) -> None:
        self._calls.clear()


class NotebookService(Service):
    """Gives each session a live notebook."""

    def attach(self, context: SessionContext) -> SessionService:
        return SessionNotebook(context)
