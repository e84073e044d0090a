"""The owner's requests for links."""

from oz_jupyter.core.record import Record
from oz_jupyter.features.endpoint.intake import expect
from oz_jupyter.features.endpoint.messages import GetEndpoint
from oz_jupyter.server.handlers.base import Handler
from oz_jupyter.server.protocol import GetAddress, GetLink, Revoke, Share


class LinkHandler(Handler):
    """Makes and revokes links and keys, and shares the study."""

    requests = (GetLink, GetAddress, GetEndpoint, Revoke, Share)

    async def handle(self, request: GetLink | GetAddress | GetEndpoint | Revoke | Share) -> list[Record]:
        if isinstance(request, GetLink) and (request.app is not None or request.session is None):
            await self.engine.refresh_design()  # It may have gained the app's origin, or a language, just now.
        if isinstance(request, GetEndpoint) and request.session in (sessions := self.engine.state.sessions):
            await self.engine.load(request.session)
            await self.engine.event_store.apply(request.session, lambda: expect(sessions[request.session]))
        return [self.connection.study.administer(request)]
