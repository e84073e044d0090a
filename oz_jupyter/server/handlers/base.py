"""A handler, and what it can ask of its connection."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Coroutine, Sequence
from typing import Any, ClassVar, Protocol

from oz_jupyter.core.commands import Request, SessionCommand
from oz_jupyter.core.record import Record
from oz_jupyter.core.seats import Seat
from oz_jupyter.engine.engine import Engine
from oz_jupyter.features.endpoint.messages import GetEndpoint
from oz_jupyter.server.classroom import ClassroomDesk
from oz_jupyter.server.enrolment import Enrolment
from oz_jupyter.server.feeds import Feed
from oz_jupyter.server.preview.views import AppView
from oz_jupyter.server.protocol import Ack, GetAddress, GetLink, Hello, Revoke, Share
from oz_jupyter.server.storage.importing import Importer
from oz_jupyter.server.wakeups import Wakeups


class Served(Protocol):
    """What a handler needs of the study that its socket is connected to."""

    engine: Engine
    enrolment: Enrolment
    classroom: ClassroomDesk
    importer: Importer
    app_views: dict[str, AppView]

    def custom(self) -> bool: ...

    def administer(self, request: GetLink | GetAddress | GetEndpoint | Revoke | Share) -> Ack: ...


class SeatConnection(Protocol):
    """One client's socket, once its hello has opened a seat."""

    study: Served
    seat: Seat
    feed: Feed | None
    wakeups: Wakeups
    gone: bool

    def post(self, frame: Record) -> None:
        """Send a frame, without waiting."""

    async def tell(self, frames: Sequence[Record]) -> None:
        """Send frames, unless the socket has closed."""

    def start(self, work: Coroutine[None, None, None]) -> asyncio.Task[None]:
        """Run a task for as long as the socket is open."""

    def answer_later(self, request: Request, answer: Coroutine[None, None, Record]) -> None:
        """Send an answer when it is ready, or a refusal if it raises. Other requests do not queue behind it."""


class Handler(ABC):
    """One feature's side of one connection."""

    requests: ClassVar[tuple[type[Record], ...]] = ()
    """What it handles. Commands are not among them: the engine decides those."""

    def __init__(self, connection: SeatConnection, hello: Hello) -> None:
        self.connection = connection
        self.engine = connection.study.engine

    def allows(self, request: Record) -> bool:
        """Return whether this seat may send the request."""
        return isinstance(request, Request) and self.connection.seat.may(type(request))

    @abstractmethod
    async def handle(self, request: Any) -> list[Record]:
        """Carry out one of its `requests`, and return the answer."""

    async def prepare(self, command: SessionCommand) -> SessionCommand:
        """Return a participant's command as the engine should get it."""
        return command

    def done(self, command: SessionCommand) -> None:  # noqa: B027
        """React to a participant's command that the engine has carried out."""

    def close(self) -> None:  # noqa: B027
        """React to the socket closing."""


class ParticipantHandler(Handler):
    """A handler that serves only the participant's own panels."""

    def __init__(self, connection: SeatConnection, hello: Hello) -> None:
        super().__init__(connection, hello)
        seat = connection.seat
        runtime = self.engine.wake(seat.session) if seat.role == "participant" and seat.session else None
        self.context = runtime.context if runtime else None
        """None for any other seat, and if the session had ended before this connection."""

    def allows(self, request: Record) -> bool:
        return self.connection.seat.role == "participant"
