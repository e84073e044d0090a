"""A session's open web pages: which of them leads, what it shows, and the tool calls that run in it."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from uuid import uuid4

from pydantic import JsonValue

from oz_jupyter.backends.contract import Agent
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.prompt import Prompt
from oz_jupyter.core.state.agents import Work
from oz_jupyter.core.tools import Tool, ToolResult
from oz_jupyter.engine.service import Service
from oz_jupyter.engine.session_context import SessionContext
from oz_jupyter.engine.session_service import SessionService
from oz_jupyter.features.embedding.events import PageCallHeld, PageStateShared
from oz_jupyter.features.embedding.messages import FinishPageCall, LivePageView, PageCall, WatchPage
from oz_jupyter.features.embedding.offers import may_embed, shares_state
from oz_jupyter.features.embedding.service.arguments import argument_problem
from oz_jupyter.features.embedding.service.open_page import OpenPage
from oz_jupyter.features.pacing.feature import earliest
from oz_jupyter.features.telemetry.settings import RecordSettings
from oz_jupyter.features.tools.service.session import PageToolRunner

RETURN_S = 5.0
"""How long a call waits for a page that is loading or reconnecting."""
_WATCH_S = 50
_PIECES_AT_ONCE = 10
_UNKNOWN = "It may or may not have had its effect. Check before you repeat it."


@dataclass
class _RunningCall:
    view: str
    message: PageCall
    result: ToolResult | None = None


class SessionPages(PageToolRunner):
    """One session's open pages. The one that the participant used last leads, and only it runs tools."""

    def __init__(self, context: SessionContext) -> None:
        self._context = context
        self._session = context.session
        self._pages: list[OpenPage] = []
        self._calls: dict[str, _RunningCall] = {}
        self._changed = asyncio.Event()

    @property
    def lead(self) -> OpenPage | None:
        """The page that the participant used last."""
        return next((page for page in reversed(self._pages) if may_embed(self._session, page.origin)), None)

    def join(self, page: OpenPage) -> None:
        """Add a page, behind the others until it is used. One that has reconnected gets the calls that it missed."""
        self._pages = [page, *(other for other in self._pages if other.view != page.view)]
        for call in self._calls.values():
            if call.view == page.view:
                page.post(call.message)

    def use(self, page: OpenPage) -> None:
        """Let a page lead."""
        if page in self._pages[:-1]:
            self._pages.sort(key=lambda other: other is page)
            self.notice()

    def leave(self, page: OpenPage) -> None:
        """Drop a page whose socket has closed."""
        self._pages = [other for other in self._pages if other is not page]
        self.notice()

    def finish(self, answer: FinishPageCall) -> None:
        """Take a call's result. After a reload it comes from the next page, which found it unsent."""
        if call := self._calls.get(answer.call):
            call.result = call.result or ToolResult(answer.outcome, answer.output)
            self.notice()

    def notice(self) -> None:
        for page in self._pages:
            page.enter(self._session.phase.entry)
        changed, self._changed = self._changed, asyncio.Event()
        changed.set()

    async def watch(self, request: WatchPage) -> LivePageView:
        """Return what the backstage may see of the leading page, once that is news."""
        await self._until(lambda: self._view(request).version != request.seen, _WATCH_S)
        return self._view(request)

    async def amend_prompt(self, agent: Agent, work: Work, prompt: Prompt) -> Prompt:
        state = self.lead.state if self.lead and shares_state(self._session) else None
        # A draft at shadow may be written after the reply, and must know no more than the operator did.
        if prompt.page is not None or state is None or work.turn.review.shadowed:
            return prompt
        shared = [PendingEvent(PageStateShared(state=state), work.turn.number, "participant")]
        await self._context.record(lambda: shared if shares_state(self._session) else [])
        return replace(prompt, page=state)

    async def close(self) -> None:
        self._pages = []
        self.notice()

    def _view(self, request: WatchPage) -> LivePageView:
        page = self.lead if shares_state(self._session) else None
        if page is None:
            return CLOSED
        take = page.take if "page" in RecordSettings.of(self._session.settings).record else None
        first = request.pieces if take == request.take else 0
        pieces = page.pieces[first : first + _PIECES_AT_ONCE] if take else []
        version = f"{page.version} {take} {first + len(pieces)}"
        return LivePageView(version=version, open=True, state=page.state, take=take, first=first, pieces=pieces)

    async def run_in_page(self, tool: Tool, arguments: JsonValue, work: Work | None) -> ToolResult:
        """Run a tool in the leading page. No other load of a page ever gets the call, so it cannot run twice."""
        context, session, entry = self._context, self._session, self._session.phase.entry
        if not isinstance(arguments, dict):
            return ToolResult("error", "The arguments must be a JSON object.")
        if problem := await asyncio.to_thread(argument_problem, tool.parameters, arguments):
            return ToolResult("error", f"{problem}. Nothing was done.")
        name = tool.name

        def over() -> bool:
            return context.closing or session.status != "open" or session.phase.entry != entry

        def idle() -> bool:
            return over() or not session.phase.working or session.phase.paused_at is not None

        if not tool.read_only and not await self._pace(work, over):
            return ToolResult("denied", "The call was withdrawn before it ran.")
        await self._until(lambda: idle() or bool(self.lead and name in self.lead.tools), RETURN_S)
        if idle() or (page := self.lead) is None:
            return ToolResult("error", "The page is not in use just now, so nothing was done.")
        if name not in page.tools:
            return ToolResult("error", f"The page that is open now has no tool {name}, so nothing was done.")
        call = _RunningCall(page.view, PageCall(call=uuid4().hex, name=name, input=arguments))
        self._calls[call.message.call] = call
        page.post(call.message)
        try:
            async with asyncio.timeout(session.settings.deadline_s):
                return await self._result(call, over)
        except TimeoutError:
            return ToolResult("error", f"It had not returned after {session.settings.deadline_s:g} s. {_UNKNOWN}")
        finally:
            del self._calls[call.message.call]

    async def _pace(self, work: Work | None, over: Callable[[], bool]) -> bool:
        """Wait as the reply must, so that a quick agent's change comes no sooner than a wizard's. False if given up."""
        session = self._session
        turn = work.turn if work else next(iter(session.open_turns.values()), None)
        if turn is None or (at := earliest(turn)) is None or at <= (now := self._context.event_store.now()):
            return True
        held = PageCallHeld(attempt=work.attempt.number if work else None, seconds=(at - now).total_seconds())
        await self._context.record(lambda: [PendingEvent(held, turn.number)])
        return not await self._until(
            lambda: over() or turn.status == "stopped" or bool(work and not session.doing(work)), held.seconds
        )

    async def _result(self, call: _RunningCall, over: Callable[[], bool]) -> ToolResult:
        def connected() -> bool:
            return any(page.view == call.view for page in self._pages)

        while not (call.result or over()):
            if connected():
                await self._changed.wait()
            elif not await self._until(lambda: bool(call.result) or over() or connected(), RETURN_S):
                break
        return call.result or ToolResult("error", f"The page was left or reloaded during the call. {_UNKNOWN}")

    async def _until(self, holds: Callable[[], bool], seconds: float) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not holds():
                    await self._changed.wait()
        return holds()


CLOSED = LivePageView(version="closed", open=False, state=None, take=None, first=0, pieces=[])
"""What the backstage sees when no page is open, or `context` hides it."""


class EmbeddingService(Service):
    """Gives each session its pages."""

    def attach(self, context: SessionContext) -> SessionService:
        return SessionPages(context)
