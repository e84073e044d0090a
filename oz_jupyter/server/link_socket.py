"""The socket behind a link: who is let in, and how much they may ask."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from oz_jupyter.core.seats import INVALID_LINK, Seat
from oz_jupyter.features.attachments.messages import ReadAttachment, UploadAttachment
from oz_jupyter.features.embedding.origins import origins_for
from oz_jupyter.features.language.words import phrase
from oz_jupyter.features.speech.messages import GetSpeech
from oz_jupyter.features.telemetry.commands import Track
from oz_jupyter.features.think_aloud.messages import RecordPiece
from oz_jupyter.server import limits
from oz_jupyter.server.protocol import ClientMessage, Hello, Ping
from oz_jupyter.server.seats import Seats
from oz_jupyter.server.socket import DeniedError, SeatSocket, ServedWithSockets


@dataclass
class Door:
    """Finds the seat that a link opens."""

    study: ServedWithSockets
    seats: Seats
    tunnel: Callable[[], str | None]
    allowances: dict[str, limits.Allowance] = field(default_factory=lambda: defaultdict(limits.Allowance))


class LinkSocket(SeatSocket):
    """A socket that a link opens."""

    def initialize(self, door: Door) -> None:
        self._door = door

    def check_origin(self, origin: str) -> bool:
        # Some tunnels rewrite the Host header.
        shared = self._door.tunnel()
        try:
            tunnelled = shared is not None and urlsplit(origin).netloc.lower() == urlsplit(shared).netloc.lower()
            return tunnelled or super().check_origin(origin)
        except ValueError:
            return False

    async def admit(self, hello: Hello) -> tuple[ServedWithSockets, Seat]:
        study, seat = self._door.study, self._door.seats.find(hello.seat)
        if seat is None or (seat.session is not None and seat.session not in study.engine.state.sessions):
            raise DeniedError(INVALID_LINK)
        if hello.embedder is not None and hello.embedder not in origins_for(study.engine.state, seat):
            raise DeniedError(phrase("link_wrong_site"))
        # Everybody who is reading the consent text holds the one open link.
        own = 0 if seat.role == "visitor" else sum(socket.token == hello.seat for socket in study.sockets)
        if own >= limits.MAX_SOCKETS_OF_A_SEAT or len(study.sockets) >= limits.MAX_SOCKETS:
            raise DeniedError(limits.TOO_MANY, retry=True)
        return study, seat

    async def ration(self, message: ClientMessage, size: int) -> None:
        allowance = self._door.allowances[self.token]
        if not isinstance(message, Track | Ping | UploadAttachment | ReadAttachment | RecordPiece | GetSpeech):
            allowance.spend(size)
        elif wait := allowance.borrow(size):
            await asyncio.sleep(wait)
