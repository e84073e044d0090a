"""Oz's end of the one socket to a supervisor. Whatever comes over it may have been written by the agent."""

import asyncio
import hmac
import json
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from itertools import count
from pathlib import Path

from pydantic import BaseModel, JsonValue

from oz_jupyter.files.home import write_private

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]
StreamHandler = Callable[[asyncio.StreamReader, asyncio.StreamWriter], Awaitable[None]]

LONGEST_LINE = 2**26
_OPENING_S = 10
_MOST_CONNECTIONS = 128


class SystemInfo(BaseModel):
    """What a supervisor says about its place when it connects."""

    python: str
    path: str
    system: str


class _Opening(BaseModel):
    about: SystemInfo | None = None
    port: str = ""
    token: str = ""


class SupervisorLink:
    """Listens for one supervisor, sends it requests, and hands the connections that it forwards to handlers."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._token = ""
        self._servers: list[asyncio.Server] = []
        self._serving: dict[asyncio.Task[None], asyncio.StreamWriter] = {}
        self._control: asyncio.StreamWriter | None = None
        self._numbers = count()
        self._answers: dict[int, asyncio.Future[object]] = {}
        self.handlers: dict[str, StreamHandler] = {}
        self.about: asyncio.Future[SystemInfo] = asyncio.get_running_loop().create_future()
        """Done once the supervisor has called."""
        self.lost = asyncio.Event()

    async def open(self, known_as: str | None) -> None:
        """Start listening. `known_as` is the place's name for this computer, if it can reach it only by TCP."""
        if known_as is None:
            await self.serve(self._folder / "socket", self._receive)
            return
        self._token = secrets.token_hex(16)
        server = await asyncio.start_server(self._tracked(self._receive), "127.0.0.1", 0, limit=LONGEST_LINE)
        self._servers.append(server)
        write_private(self._folder / "address", f"{known_as} {server.sockets[0].getsockname()[1]} {self._token}")

    async def serve(self, path: Path, handler: StreamHandler) -> None:
        """Listen on this computer until the link closes."""
        self._servers.append(await asyncio.start_unix_server(self._tracked(handler), path, limit=LONGEST_LINE))

    async def ask(self, verb: str, *arguments: JsonValue) -> object:
        if self._control is None or self.lost.is_set():
            raise ConnectionError("the link to the agent is lost")
        number = next(self._numbers)
        answer = self._answers[number] = asyncio.get_running_loop().create_future()
        try:
            self._control.write(json.dumps([number, verb, arguments]).encode() + b"\n")
            return await answer
        finally:
            del self._answers[number]

    async def close(self) -> None:
        for server in self._servers:
            server.close()
        for task, writer in self._serving.items():
            writer.transport.abort()
            task.cancel()
        await asyncio.gather(*self._serving, return_exceptions=True)

    def _tracked(self, handler: StreamHandler) -> Callable[[asyncio.StreamReader, asyncio.StreamWriter], None]:
        async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            try:
                with suppress(OSError, ValueError, EOFError, asyncio.LimitOverrunError):
                    await handler(reader, writer)
            finally:
                writer.close()

        def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            if len(self._serving) >= _MOST_CONNECTIONS:
                writer.close()
                return
            task = asyncio.create_task(serve(reader, writer))
            self._serving[task] = writer
            task.add_done_callback(self._serving.pop)

        return accept

    async def _receive(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        opening = _Opening.model_validate(json.loads(await asyncio.wait_for(reader.readline(), _OPENING_S)))
        if not hmac.compare_digest(opening.token.encode(), self._token.encode()):
            return
        if opening.about and not self.about.done():
            self._control = writer
            self.about.set_result(opening.about)
            await self._take_answers(reader)
        elif handler := self.handlers.get(opening.port):
            await handler(reader, writer)

    async def _take_answers(self, reader: asyncio.StreamReader) -> None:
        try:
            while line := await reader.readline():
                match json.loads(line):
                    case [int(number), error, result] if (answer := self._answers.get(number)) and not answer.done():
                        if error is None:
                            answer.set_result(result)
                        else:
                            answer.set_exception(OSError(str(error)))
        finally:
            self.lost.set()
            for answer in self._answers.values():
                if not answer.done():
                    answer.set_exception(ConnectionError("the link to the agent is lost"))


async def join(caller: Streams, called: Streams, first: Callable[[], Awaitable[None]] | None = None) -> None:
    """Copy both ways until either side hangs up. `first` deals with the start of the answer."""
    asking = asyncio.create_task(_copy(caller[0], called[1]))
    try:
        if first:
            await first()
        await _copy(called[0], caller[1])
    finally:
        asking.cancel()
        called[1].close()


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(OSError):
        while data := await reader.read(65536):
            writer.write(data)
            await writer.drain()
    # Not half-closed: a harness that hangs up has given up, and a model must then stop writing.
    writer.close()
