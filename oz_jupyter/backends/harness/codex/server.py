"""Oz as a second client of Codex's app-server, beside the terminal UI: JSON-RPC over a WebSocket on a Unix socket."""

import asyncio
import json
import logging
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from itertools import count
from pathlib import Path

from pydantic import BaseModel, JsonValue, ValidationError
from websockets.asyncio.client import ClientConnection, unix_connect
from websockets.exceptions import ConnectionClosed

from oz_jupyter.backends.contract import AgentGoneError
from oz_jupyter.core.version import VERSION

_CLOSED = "Codex's server closed its connection"
# What Oz does not follow, and of which there can be a great deal.
_UNWANTED = (
    *("item/commandExecution/outputDelta", "item/reasoning/textDelta", "turn/diff/updated", "hook/started"),
    *("hook/completed", "thread/status/changed", "thread/readState/changed", "account/rateLimits/updated"),
)


class RefusedError(AgentGoneError):
    """The server answered a request with an error."""


class _RpcError(BaseModel):
    message: str = ""


class _RpcFrame(BaseModel):
    id: int | str | None = None
    method: str | None = None
    params: JsonValue = None
    result: JsonValue = None
    error: _RpcError | None = None


class AppServer:
    """A JSON-RPC connection to Codex's app-server."""

    def __init__(
        self,
        on_notice: Callable[[str, JsonValue], None],
        on_request: Callable[[str, JsonValue], Awaitable[JsonValue]],
        on_lost: Callable[[], None],
    ) -> None:
        """If `on_request` returns None, the request is left to whoever is at the terminal."""
        self._on_notice = on_notice
        self._on_request = on_request
        self._on_lost = on_lost
        self._numbers = count(1)
        self._waiting: dict[int | str | None, asyncio.Future[_RpcFrame | None]] = {}
        self._socket: ClientConnection | None = None
        self._listening: asyncio.Task[None] | None = None
        self._unawaited: set[asyncio.Task[JsonValue]] = set()

    async def open(self, path: Path) -> None:
        self._socket = await unix_connect(str(path), compression=None, max_size=None, ping_interval=None)
        self._listening = asyncio.create_task(self._listen(self._socket))
        capabilities: JsonValue = {"experimentalApi": True, "optOutNotificationMethods": list(_UNWANTED)}
        await self.call("initialize", clientInfo={"name": "oz", "version": VERSION}, capabilities=capabilities)
        await self._send({"method": "initialized"})

    async def call(self, method: str, **params: JsonValue) -> JsonValue:
        number = next(self._numbers)
        self._waiting[number] = asyncio.get_running_loop().create_future()
        try:
            await self._send({"id": number, "method": method, "params": params})
            frame = await self._waiting[number]
        finally:
            del self._waiting[number]
        if frame is None:
            raise ConnectionError(_CLOSED)
        if frame.error:
            raise RefusedError(f"Codex refused {method}: {frame.error.message[:600]}")
        return frame.result

    def call_soon(self, method: str, **params: JsonValue) -> None:
        """Send a request without waiting for its answer. A notice will tell its effect."""
        self._run(self.call(method, **params))

    async def close(self) -> None:
        if self._socket and self._listening:
            for task in (self._listening, *self._unawaited):
                task.cancel()
            self._socket.transport.abort()
            await asyncio.wait([self._listening, *self._unawaited])

    async def _send(self, message: JsonValue) -> None:
        assert self._socket, "The connection is not open."
        try:
            await self._socket.send(json.dumps(message))
        except ConnectionClosed:
            raise ConnectionError(_CLOSED) from None

    async def _listen(self, socket: ClientConnection) -> None:
        try:
            with suppress(ConnectionClosed):
                async for raw in socket:
                    try:
                        self._take(_RpcFrame.model_validate_json(raw))
                    except ValidationError as error:
                        logging.getLogger(__name__).warning("Codex sent a %s that Oz cannot read", error.title)
        finally:
            for answer in self._waiting.values():
                if not answer.done():
                    answer.set_result(None)
        self._on_lost()

    def _run(self, work: Coroutine[None, None, JsonValue]) -> None:
        task = asyncio.create_task(work)
        self._unawaited.add(task)
        task.add_done_callback(self._finished)

    def _finished(self, task: asyncio.Task[JsonValue]) -> None:
        self._unawaited.discard(task)
        if not task.cancelled() and not isinstance(error := task.exception(), RefusedError | OSError | None):
            logging.getLogger(__name__).error("An exchange with Codex failed", exc_info=error)

    async def _answer(self, method: str, frame: _RpcFrame) -> None:
        if (result := await self._on_request(method, frame.params)) is not None:
            await self._send({"id": frame.id, "result": result})

    def _take(self, frame: _RpcFrame) -> None:
        if frame.method and frame.id is not None:
            self._run(self._answer(frame.method, frame))
        elif frame.method:
            self._on_notice(frame.method, frame.params)
        elif (answer := self._waiting.get(frame.id)) and not answer.done():
            answer.set_result(frame)
