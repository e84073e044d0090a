"""Tools as an MCP server on loopback. It keeps no session, so a harness goes on calling it after Oz has restarted."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from importlib import import_module
from urllib.parse import urlsplit

from pydantic import JsonValue

from oz_jupyter.core.settings.permissions import LONGEST_WAIT_S
from oz_jupyter.core.tools import Tool, ToolResult
from oz_jupyter.runner.supervisor_link import join

ToolCaller = Callable[[str, JsonValue], Awaitable[ToolResult]]

SERVER = "oz"
PREFIX = f"mcp__{SERVER}__"
"""What every harness puts before a tool's name."""
CALL_S = 2 * LONGEST_WAIT_S
"""How long a harness must be willing to wait: for the operator, and then for the tool."""


@asynccontextmanager
async def serve_tools(tools: Sequence[Tool], call_tool: ToolCaller, secret: str) -> AsyncIterator[str]:
    """Serve tools, and yield the URL, whose path is `secret`. A call is cancelled when its caller gives it up."""
    # The SDK takes about a second to import.
    await asyncio.to_thread(import_module, "oz_jupyter.backends.harness.mcp_http")
    from oz_jupyter.backends.harness.mcp_http import ToolServer

    server = ToolServer(SERVER, tools, call_tool, secret)
    try:
        yield server.url
    finally:
        await server.close()


class LazyToolServer:
    """The same server behind a forwarded port. It starts only when its first caller comes."""

    def __init__(self, tools: Sequence[Tool], call_tool: ToolCaller, secret: str) -> None:
        self._serving = serve_tools(tools, call_tool, secret)
        self._stack = AsyncExitStack()
        self._started: asyncio.Task[str] | None = None

    async def carry(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._started = self._started or asyncio.create_task(self._stack.enter_async_context(self._serving))
        url = urlsplit(await asyncio.shield(self._started))
        await join((reader, writer), await asyncio.open_connection(url.hostname, url.port))

    async def close(self) -> None:
        if self._started:
            await asyncio.wait([self._started])
        await self._stack.aclose()
