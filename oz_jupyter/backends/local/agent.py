"""The `local` kind: a model on this computer, called as any OpenAI-style server is."""

import asyncio

from oz_jupyter.backends.api.agent import ApiAgent
from oz_jupyter.backends.api.models import Endpoint
from oz_jupyter.backends.contract import AgentGoneError, BackendError
from oz_jupyter.backends.local.llama import LlamaServer
from oz_jupyter.backends.local.serving import local_model


class LocalAgent(ApiAgent):
    """An `ApiAgent` that finds or starts its own model server."""

    _server: LlamaServer | None = None

    async def _find_endpoint(self) -> Endpoint:
        if self._setup.backend.rehearsal:
            return await super()._find_endpoint()
        found = await self._cleanup.enter_async_context(local_model(self._setup))
        if server := found.server:

            def died(_: object) -> None:
                self._setup.on_gone("llama-server has ended. The next draft starts it again.")

            self._server = server
            server.ended.add_done_callback(died)
            self._cleanup.callback(server.ended.remove_done_callback, died)
        return Endpoint(found.url, found.model, found.key)

    async def _explain(self, error: Exception) -> BackendError:
        if self._server and not hasattr(error, "status_code"):
            await asyncio.wait([self._server.ended], timeout=1)
            if self._server.ended.done():
                return AgentGoneError(await self._server.explain("has ended, and the next draft starts it again"))
        return await super()._explain(error)
