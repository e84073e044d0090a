"""A web page that holds a participant's panel, and the operator's view of it."""

import asyncio

from oz_jupyter.core.commands import Send, SessionCommand
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.record import Record
from oz_jupyter.core.seats import UNAVAILABLE
from oz_jupyter.engine.session_context import SessionContext
from oz_jupyter.features.embedding.messages import FinishPageCall, OfferPage, ReportPageState, UsePage, WatchPage
from oz_jupyter.features.embedding.offers import check_state, may_embed, offer_tools, shares_state
from oz_jupyter.features.embedding.service.open_page import OpenPage
from oz_jupyter.features.embedding.service.session import CLOSED, SessionPages
from oz_jupyter.features.proactive.service import Cues
from oz_jupyter.features.telemetry.commands import Track
from oz_jupyter.features.telemetry.events import PageRecorded
from oz_jupyter.server.handlers.base import Handler, ParticipantHandler, SeatConnection
from oz_jupyter.server.protocol import Ack, Hello

_RESTING_S = 2
"""How often a panel may ask about a session that is not running."""


class PageHandler(ParticipantHandler):
    """Joins the web page around one of the participant's panels to its session."""

    requests = (OfferPage, UsePage, ReportPageState, FinishPageCall)
    _page: OpenPage | None = None

    def __init__(self, connection: SeatConnection, hello: Hello) -> None:
        super().__init__(connection, hello)
        self._origin = hello.embedder or ""

    async def handle(self, request: OfferPage | UsePage | ReportPageState | FinishPageCall) -> list[Record]:
        context = self._heard
        if isinstance(request, FinishPageCall):
            if context:
                context.service(SessionPages).finish(context.redactor.masked(request))
            return [Ack(id=request.id)]
        if context and isinstance(request, OfferPage):
            await self._offer(context, request)
        elif context and self._page and isinstance(request, UsePage):
            context.service(SessionPages).use(self._page)
            context.service(Cues).note_use()
        elif context and self._page and isinstance(request, ReportPageState) and self._on_show(context):
            check_state(request.state)
            self._page.show(context.redactor.masked(request).state)
            context.service(SessionPages).notice()
        return []

    async def prepare(self, command: SessionCommand) -> SessionCommand:
        if not isinstance(command, Send) or command.state is None:
            return command
        check_state(command.state)
        context = self._heard
        state = context.redactor.masked(ReportPageState(state=command.state)).state if context else None
        return command.model_copy(update={"state": state})

    def done(self, command: SessionCommand) -> None:
        if (context := self._heard) is None or self._page is None:
            return
        pages = context.service(SessionPages)
        if isinstance(command, Send):
            pages.use(self._page)
        elif isinstance(command, Track) and command.page in (None, self._page.entry) and self._on_show(context):
            for item in command.items:
                if isinstance(item, PageRecorded):
                    self._page.add(item)
                    pages.notice()

    def close(self) -> None:
        if self.context and self._page:
            self.context.service(SessionPages).leave(self._page)

    @property
    def _heard(self) -> SessionContext | None:
        """The session, while what this page says counts."""
        context = self.context
        return context if context and not context.closing and may_embed(context.session, self._origin) else None

    def _on_show(self, context: SessionContext) -> bool:
        return shares_state(context.session) and context.session.phase.paused_at is None

    async def _offer(self, context: SessionContext, offer: OfferPage) -> None:
        await context.record(lambda: offer_tools(context.session, offer) if self._heard else [])
        if self.connection.gone:
            return
        pages = context.service(SessionPages)
        if self._page is None:
            self._page = OpenPage(offer.view, self._origin, self.connection.post)
            pages.join(self._page)
        self._page.tools = frozenset(tool.name for tool in offer.tools)
        pages.notice()


class PageWatchHandler(Handler):
    """Tells a backstage panel what a session's web page shows."""

    requests = (WatchPage,)

    async def handle(self, request: WatchPage) -> list[Record]:
        if not self.connection.seat.sees(request.session):
            raise OzError(UNAVAILABLE)
        self.connection.answer_later(request, self._watch(request))
        return []

    async def _watch(self, request: WatchPage) -> Ack:
        if context := self.engine.context(request.session):
            return Ack(id=request.id, live_page=await context.service(SessionPages).watch(request))
        await asyncio.sleep(_RESTING_S if request.seen == CLOSED.version else 0)
        return Ack(id=request.id, live_page=CLOSED)
