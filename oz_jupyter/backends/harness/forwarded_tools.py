"""Makes the application's tools reachable from a harness's place."""

import asyncio
from contextlib import AsyncExitStack
from urllib.parse import urlsplit

from oz_jupyter.backends.contract import Setup
from oz_jupyter.backends.harness import mcp
from oz_jupyter.runner.environment import Environment
from oz_jupyter.runner.supervisor_link import join

_IN_A_LIST = b'"inputSchema"'
_TAKING_IN_S = 0.3


class ForwardedTools:
    """Serves the application's tools over MCP, on a port in the harness's place."""

    def __init__(self, setup: Setup, environment: Environment) -> None:
        self._setup = setup
        self._environment = environment
        self._port = 0
        self._listed = asyncio.Event()

    async def serve(self, cleanup: AsyncExitStack) -> str | None:
        setup = self._setup
        if not setup.tools:
            return None
        serving = mcp.serve_tools(setup.tools, setup.call_tool, self._environment.secret)
        here = urlsplit(await cleanup.enter_async_context(serving))
        self._port = here.port or 0
        return f"http://127.0.0.1:{await self._environment.listen('tools', self._carry)}{here.path}"

    async def known(self) -> None:
        """Wait until the harness has listed the tools. Some take a prompt before that, and give no other sign."""
        if self._setup.tools and not self._environment.adopted:
            await self._listed.wait()
            await asyncio.sleep(_TAKING_IN_S)

    async def _carry(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        answers, requests = await asyncio.open_connection("127.0.0.1", self._port)

        async def until_listed() -> None:
            seen = b""
            while not self._listed.is_set() and (data := await answers.read(65536)):
                writer.write(data)
                if _IN_A_LIST in (seen := seen[-len(_IN_A_LIST) :] + data):
                    self._listed.set()

        await join((reader, writer), (answers, requests), first=until_listed)
