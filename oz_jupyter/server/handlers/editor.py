"""The page's Run button."""

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.record import Record
from oz_jupyter.core.seats import UNAVAILABLE
from oz_jupyter.features.editor.feature import Execute
from oz_jupyter.features.editor.service import RunButton
from oz_jupyter.server.handlers.base import ParticipantHandler
from oz_jupyter.server.protocol import Ack


class EditorHandler(ParticipantHandler):
    """Runs the code in a participant's editor."""

    requests = (Execute,)

    async def handle(self, request: Execute) -> list[Record]:
        self.connection.answer_later(request, self._execute(request))
        return []

    async def _execute(self, request: Execute) -> Ack:
        if self.context is None:
            raise OzError(UNAVAILABLE)
        output, error = await self.context.service(RunButton).run(request.source)
        return Ack(id=request.id, text=output, error=error)
