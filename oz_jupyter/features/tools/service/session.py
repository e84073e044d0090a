"""Loads each session's tools, and logs every call of one before it runs."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Coroutine, Iterator, Sequence
from uuid import uuid4

from pydantic import JsonValue

from oz_jupyter.backends.contract import ToolEnd, ToolStart
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.agents import ToolCalled, ToolFinished
from oz_jupyter.core.events.base import Body, PendingEvent
from oz_jupyter.core.parts import parts_of
from oz_jupyter.core.rules.holds import objection
from oz_jupyter.core.settings.permissions import Action, check_names
from oz_jupyter.core.state.agents import Work
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.tools import Tool, ToolResult
from oz_jupyter.engine.agents.reporter import tool_event
from oz_jupyter.engine.named_files import FileRequest, LoadedFiles
from oz_jupyter.engine.service import EngineApi, Service
from oz_jupyter.engine.session_context import SessionContext
from oz_jupyter.engine.session_service import SessionService
from oz_jupyter.features.notebook.tools import NOTEBOOK_TOOLS
from oz_jupyter.features.tools.feature import OfferedTools, ToolSettings, ToolsOffered
from oz_jupyter.features.tools.service.toolbox import Toolbox


class PageToolRunner(SessionService, ABC):
    """The service that runs the tools of the participant's web page."""

    @abstractmethod
    async def run_in_page(self, tool: Tool, arguments: JsonValue, work: Work | None) -> ToolResult:
        """Run a call that is logged and allowed, within a time limit. `work` is None for the operator's."""


class SessionTools(SessionService):
    """One session's calls of application tools."""

    def __init__(self, context: SessionContext, toolbox: Toolbox) -> None:
        self._context = context
        self._toolbox = toolbox
        self._calls: set[asyncio.Task[ToolResult]] = set()

    @property
    def busy(self) -> bool:
        return bool(self._calls)

    async def call_tool(self, work: Work | None, name: str, arguments: JsonValue) -> ToolResult | None:
        context, session = self._context, self._context.session
        tool = next((tool for tool in OfferedTools.of(session).all if tool.name == name), None)
        if tool is None or session.status != "open":
            return None
        call = f"call-{uuid4().hex[:12]}"
        started = [tool_event(ToolStart(call, name, arguments), work, context.redactor, own=False)]

        async def finish(result: ToolResult) -> ToolResult:
            ended = [tool_event(ToolEnd(call, result.outcome, result.output), work, context.redactor)]
            await context.record(lambda: ended)
            return result

        async def run() -> ToolResult:
            return await finish(await self._run(name, arguments, work))

        try:
            await context.record(lambda: started)
            shown = tool in OfferedTools.of(session).in_page and not tool.read_only
            words = parts_of("\n".join(_texts_in(arguments)))
            reason = objection(session, words, work.turn.model if work else None) if shown else None
            action = Action("application", name, arguments, harmless=tool.read_only, objection=reason)
            refusal = await context.permit(work, action, isolated=False)
        except asyncio.CancelledError:
            self._start(finish(ToolResult("denied", "The call was withdrawn before it ran.")))
            raise
        return await asyncio.shield(self._start(finish(ToolResult("denied", refusal)) if refusal else run()))

    async def after(self, events: Sequence[PendingEvent]) -> None:
        for event in events:
            if isinstance(event.body, ToolCalled):
                self._start(self._run_for_operator(event.body, event.turn))

    async def settle(self) -> None:
        if self._calls:  # Each has a time limit.
            await asyncio.wait(self._calls)

    async def rest(self) -> None:
        if self._calls:
            await asyncio.wait(self._calls, timeout=2)
        await self._toolbox.close()
        await self.settle()

    async def close(self) -> None:
        await self.rest()

    async def _run_for_operator(self, called: ToolCalled, turn: int | None) -> ToolResult:
        result = await self._run(called.name, called.input, None)
        output = self._context.redactor.text(result.output)
        finished = ToolFinished(attempt=None, call=called.call, outcome=result.outcome, output=output)
        await self._context.record(lambda: [PendingEvent(finished, turn, "operator")])
        return result

    async def _run(self, name: str, arguments: JsonValue, work: Work | None) -> ToolResult:
        context, settings = self._context, ToolSettings.of(self._context.session.settings)
        offered = OfferedTools.of(context.session)
        for tool in (tool for tool in offered.all if tool.name == name and tool not in offered.tools):
            for runner in (service for service in context.services if isinstance(service, PageToolRunner)):
                return await runner.run_in_page(tool, arguments, work)
        if settings.tools is None or context.closing:
            return ToolResult("error", f"The tool {name} is not available.")
        result = await self._toolbox.call(settings.tools, name, arguments, settings.deadline_s)
        if version := self._toolbox.version:  # A process that had ended has read the file again.
            await context.note_versions({settings.tools: version})
        return result

    def _start(self, call: Coroutine[None, None, ToolResult]) -> asyncio.Task[ToolResult]:
        task = asyncio.create_task(call)
        self._calls.add(task)
        task.add_done_callback(self._calls.discard)
        return task


def _texts_in(value: JsonValue) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _texts_in(item)


class ToolsService(Service):
    """Has a toolbox for each session, from the first time that its file is read."""

    def __init__(self, engine: EngineApi) -> None:
        super().__init__(engine)
        self._toolboxes: dict[str, Toolbox] = {}

    def attach(self, context: SessionContext) -> SessionService:
        return SessionTools(context, self._toolbox(context.session.id))

    async def load(self, request: FileRequest) -> LoadedFiles | None:
        if not request.names("tools", "permissions"):
            return None
        file, reading = ToolSettings.of(request.after).tools, request.names("tools")
        tools = OfferedTools.of(request.known).tools if request.known and not reading else ()
        if reading and file:
            tools = await self._toolbox(request.session).describe(file)
        for name in {tool.name for tool in tools} & NOTEBOOK_TOOLS.keys():
            raise OzError(f"Oz has a tool named {name} itself. Rename that function in {file}.")
        check_names(request.after.permissions, [*NOTEBOOK_TOOLS, "attach_file", *(tool.name for tool in tools)])

        def offered(session: SessionState | None) -> list[Body]:
            return [] if tools == (OfferedTools.of(session).tools if session else ()) else [ToolsOffered(tools=tools)]

        return LoadedFiles([file], offered) if reading else None

    async def close(self) -> None:
        await asyncio.gather(*(toolbox.close() for toolbox in self._toolboxes.values()))

    def _toolbox(self, session: str) -> Toolbox:
        return self._toolboxes.setdefault(session, Toolbox(self.engine.folder, session))
