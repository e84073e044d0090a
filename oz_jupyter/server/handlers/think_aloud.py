"""Takes the pieces of a recording, and the owner's request to transcribe it."""

from oz_jupyter.core.errors import OzError, unknown
from oz_jupyter.core.record import Record
from oz_jupyter.core.seats import UNAVAILABLE
from oz_jupyter.features.think_aloud.messages import RecordPiece, TranscribeTakes
from oz_jupyter.features.think_aloud.service import ThinkAloudService
from oz_jupyter.log.store import WriteError
from oz_jupyter.server.handlers.base import Handler
from oz_jupyter.server.protocol import Ack


class ThinkAloudHandler(Handler):
    """Answers later, so that a message never queues behind the disk or a transcriber."""

    requests = (RecordPiece, TranscribeTakes)

    async def handle(self, request: RecordPiece | TranscribeTakes) -> list[Record]:
        work = self._record(request) if isinstance(request, RecordPiece) else self._transcribe(request)
        self.connection.answer_later(request, work)
        return []

    async def _record(self, piece: RecordPiece) -> Ack:
        seat = self.connection.seat
        if seat.role != "participant" or seat.session is None:
            raise OzError(UNAVAILABLE)
        try:
            await self.engine.service(ThinkAloudService).record(self.engine.state.sessions[seat.session], piece)
        except WriteError as error:  # A refusal would have the browser drop the piece.
            self.engine.announce(str(error))
            return Ack(id=piece.id, error="later")
        return Ack(id=piece.id)

    async def _transcribe(self, request: TranscribeTakes) -> Ack:
        if request.session not in (sessions := self.engine.state.sessions):
            raise unknown("session", request.session, sessions)
        await self.engine.load(request.session)
        await self.engine.service(ThinkAloudService).transcribe(sessions[request.session], request.model)
        return Ack(id=request.id)
