"""The MCP SDK's streamable HTTP, served by Tornado. Slow to import: reach it through `mcp.serve_tools`."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel.server import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from pydantic import BaseModel, JsonValue, ValidationError
from starlette.types import Message, Receive, Scope, Send
from tornado.iostream import StreamClosedError

from oz_jupyter.backends.loopback import CancellingHandler, LoopbackServer
from oz_jupyter.core.storable import well_formed
from oz_jupyter.core.tools import Tool, ToolResult

_Context = ServerRequestContext[object]
_QUIET_S = 15
# The protocol has a server turn web pages away. The port is any, since the harness's own is forwarded to this one.
_NO_PAGES = TransportSecuritySettings(allowed_hosts=["127.0.0.1:*", "localhost:*"])


class _CancelParams(BaseModel):
    requestId: int | str | None = None


class _RpcHead(BaseModel):
    id: int | str | None = None
    method: str = ""
    params: _CancelParams | None = None


class ToolServer:
    """An MCP server for a list of tools, on a loopback port."""

    def __init__(
        self, name: str, tools: Sequence[Tool], call: Callable[[str, JsonValue], Awaitable[ToolResult]], secret: str
    ) -> None:
        self._tools = {tool.name: tool for tool in tools}
        self._call = call
        self._server = Server(name, on_list_tools=self._list_tools, on_call_tool=self._call_tool)
        self._exchanges: dict[asyncio.Task[None], int | str | None] = {}
        self._http = LoopbackServer((f"/{re.escape(secret)}", _McpHandler, {"server": self}))
        self.url = f"{self._http.url}/{secret}"

    def begin(self, body: bytes, scope: Scope, receive: Receive, send: Send) -> asyncio.Task[None]:
        try:
            head = _RpcHead.model_validate_json(body)
        except ValidationError:
            head = _RpcHead()
        # Without sessions, the SDK cannot connect a withdrawal with the request that it names.
        if head.method == "notifications/cancelled" and head.params and head.params.requestId is not None:
            for exchange, request in self._exchanges.items():
                if request == head.params.requestId:
                    exchange.cancel()
        exchange = asyncio.create_task(self._exchange(scope, receive, send))
        self._exchanges[exchange] = head.id
        exchange.add_done_callback(self._exchanges.pop)
        return exchange

    async def close(self) -> None:
        await self._http.close()
        for exchange in self._exchanges:
            exchange.cancel()
        await asyncio.gather(*self._exchanges, return_exceptions=True)

    async def _exchange(self, scope: Scope, receive: Receive, send: Send) -> None:
        # A manager for each request, so that cancelling this task is sure to cancel the call.
        manager = StreamableHTTPSessionManager(
            self._server, stateless=True, json_response=True, security_settings=_NO_PAGES
        )
        async with manager.run():
            await manager.handle_request(scope, receive, send)

    async def _list_tools(self, _: _Context, __: types.PaginatedRequestParams | None) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(map(_described, self._tools.values())))

    async def _call_tool(self, _: _Context, asked: types.CallToolRequestParams) -> types.CallToolResult:
        if asked.name in self._tools:
            result = await self._call(asked.name, asked.arguments or {})
        else:
            result = ToolResult("error", f"There is no tool {asked.name!r}. There are: {', '.join(self._tools)}.")
        text = well_formed(result.output)
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=result.outcome != "ok")


def _described(tool: Tool) -> types.Tool:
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema={"type": "object", **tool.parameters},
        annotations=types.ToolAnnotations(read_only_hint=tool.read_only),
    )


class _McpHandler(CancellingHandler):
    def initialize(self, server: ToolServer) -> None:
        self._server = server
        self._incoming: asyncio.Queue[Message] = asyncio.Queue()

    async def post(self) -> None:
        request = self.request
        headers = [(key.lower().encode(), value.encode("latin-1")) for key, value in request.headers.get_all()]
        scope = {"type": "http", "method": "POST", "path": request.path, "query_string": b"", "headers": headers}
        self._incoming.put_nowait({"type": "http.request", "body": request.body})
        self.work = self._server.begin(request.body, scope, self._incoming.get, self._send)
        self.set_header("content-type", "application/json")
        # HTTP clients give up on a silent server sooner than an operator may take, and JSON may open with spaces.
        while not (await asyncio.wait([self.work], timeout=_QUIET_S))[0]:
            self.write(" ")
            with suppress(StreamClosedError):
                await self.flush()
        if not self.work.cancelled():
            self.work.result()

    async def _send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self.set_status(message["status"])
        elif body := message.get("body"):
            self.write(body)
