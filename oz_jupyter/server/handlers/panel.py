"""An operator's panel: which session it watches, and the name under which it works."""

from oz_jupyter.core.record import Record
from oz_jupyter.server.feeds import BackstageFeed
from oz_jupyter.server.handlers.base import Handler, SeatConnection
from oz_jupyter.server.protocol import Hello, Introduce, Watch


class PanelHandler(Handler):
    """Tells the engine who is at a backstage panel."""

    requests = (Watch, Introduce)

    def __init__(self, connection: SeatConnection, hello: Hello) -> None:
        super().__init__(connection, hello)
        self._operating = connection.seat.role in ("operator", "owner") and hello.view and not hello.board
        if self._operating:
            self._introduce(hello.name)

    def allows(self, request: Record) -> bool:
        return self._operating if isinstance(request, Introduce) else isinstance(self.connection.feed, BackstageFeed)

    async def handle(self, request: Watch | Introduce) -> list[Record]:
        if isinstance(request, Introduce):
            self._introduce(request.name)
        elif isinstance(feed := self.connection.feed, BackstageFeed):
            await self.engine.load(request.session if self.connection.seat.sees(request.session) else None)
            feed.watch(request.session)
            if not self.connection.gone:
                self.connection.wakeups.watch(request.session)
        return []

    def close(self) -> None:
        if self._operating:
            self.engine.seat_operator(self, None)

    def _introduce(self, name: str | None) -> None:
        connection = self.connection
        name = connection.seat.name if connection.seat.run else " ".join((name or "").split()) or None
        connection.seat = connection.seat.model_copy(update={"name": name, "at_panel": True})
        if isinstance(connection.feed, BackstageFeed):
            connection.feed.reseat(connection.seat)
        self.engine.seat_operator(self, connection.seat)
