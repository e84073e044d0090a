"""The page's Run button."""

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.record import Record
from oz_jupyter.core.seats import UNAVAILABLE
from oz_jupyter.features.editor.messages import Execute
from oz_jupyter.features.editor.service import RunButton
from oz_jupyter.server.handlers.base import ParticipantHandler
from oz_jupyter.server.protocol import Ack, Refused


class EditorHandler(ParticipantHandler):
    """Runs the code in a participant's editor."""

    requests = (Execute,)

    async def handle(self, request: Execute) -> list[Record]:
        self.connection.answer_later(self._execute(request))
        return []

    async def _execute(self, request: Execute) -> Ack | Refused:
        try:
            if self.context is None:
                raise OzError(UNAVAILABLE)
            output, error = await self.context.service(RunButton).run(request.source)
        except OzError as refusal:
            return Refused(id=request.id, message=str(refusal))
        return Ack(id=request.id, text=output, error=error)
