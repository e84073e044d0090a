"""Takes the pieces of a file from a panel, and gives a panel those of a file that it may see."""

import asyncio
import base64
import binascii

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import Actor
from oz_jupyter.core.record import Record
from oz_jupyter.core.seats import UNAVAILABLE
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.features.attachments.checks import check_feature, check_upload
from oz_jupyter.features.attachments.messages import ReadAttachment, UploadAttachment
from oz_jupyter.features.attachments.service.session import SessionAttachments
from oz_jupyter.features.attachments.state import StoredAttachments, may_read
from oz_jupyter.log.session_files import SessionFiles
from oz_jupyter.server.handlers.base import Handler
from oz_jupyter.server.protocol import Ack

_ACTORS: dict[str, Actor] = {"participant": "participant", "operator": "operator", "owner": "owner"}


class AttachmentHandler(Handler):
    """Carries files both ways. Nothing is ever served as a page, so no file can run on the study's origin."""

    requests = (UploadAttachment, ReadAttachment)

    async def handle(self, request: UploadAttachment | ReadAttachment) -> list[Record]:
        seat = self.connection.seat
        if not seat.sees(name := request.session or seat.session or "") or name not in self.engine.state.sessions:
            raise OzError(UNAVAILABLE)
        await self.engine.load(name)
        session, participant = self.engine.state.sessions[name], seat.role == "participant"
        if isinstance(request, UploadAttachment):
            return self._upload(session, request, participant=participant)
        if not may_read(session, request.sha256, participant=participant):
            raise OzError(UNAVAILABLE)
        files = SessionFiles(self.engine.folder, name)
        piece = await asyncio.to_thread(files.piece, request.sha256, request.offset, request.length)
        return [Ack(id=request.id, base64=base64.b64encode(piece).decode())]

    def _upload(self, session: SessionState, request: UploadAttachment, *, participant: bool) -> list[Record]:
        if stored := StoredAttachments.of(session).side(participant=participant).get(request.upload):
            return [Ack(id=request.id, attachment=stored)]
        check_feature(session.settings, participant=participant)
        check_upload(session, request.name, request.size, participant=participant)
        try:
            piece = base64.b64decode(request.base64, validate=True)
        except (binascii.Error, ValueError):
            raise OzError(UNAVAILABLE) from None
        if (runtime := self.engine.wake(session.id)) is None:
            raise OzError(UNAVAILABLE)
        service, actor = runtime.context.service(SessionAttachments), _ACTORS[self.connection.seat.role]
        content = service.uploads.add((participant, request.upload), request.size, request.offset, piece)
        if isinstance(content, int):
            return [Ack(id=request.id, received=content)]

        async def store() -> Ack:
            part = await service.store(actor, request.upload, request.name, request.media_type, content)
            return Ack(id=request.id, attachment=part)

        self.connection.answer_later(request, store())
        return []
