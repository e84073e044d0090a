"""Shows the backstage a product's request."""

import json

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.record import Record
from oz_jupyter.core.seats import UNAVAILABLE
from oz_jupyter.core.tools import Tool
from oz_jupyter.features.endpoint.messages import ReadProductRequest, ShownProductRequest
from oz_jupyter.features.endpoint.state import latest_request, offered_tools
from oz_jupyter.server.handlers.base import Handler
from oz_jupyter.server.protocol import Ack


class EndpointHandler(Handler):
    """Reads a turn's last request, with the tools that it offers."""

    requests = (ReadProductRequest,)

    async def handle(self, request: ReadProductRequest) -> list[Record]:
        if not self.connection.seat.sees(request.session) or request.session not in self.engine.state.sessions:
            raise OzError(UNAVAILABLE)
        await self.engine.load(request.session)
        session = self.engine.state.sessions[request.session]
        if (turn := session.turns.get(request.turn)) is None:
            raise OzError(f"Session {session.id!r} has no turn {request.turn}.")
        own = latest_request(session, turn)
        tools = [
            Tool(name=name, description=tool.description, parameters=tool.parameters or {})
            for name, tool in offered_tools(own).items()
        ]
        shown = ShownProductRequest(text=json.dumps(own.body, ensure_ascii=False), tools=tools)
        return [Ack(id=request.id, request=shown)]
