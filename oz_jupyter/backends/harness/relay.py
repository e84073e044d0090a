"""Calls a model for a harness, which then needs neither the key nor a network of its own."""

import asyncio
import hmac
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote, urlsplit

import h11

from oz_jupyter.backends.keys import DUMMY_KEY
from oz_jupyter.backends.local.ollama import ContextWindow

if TYPE_CHECKING:
    import httpx2

_LARGEST_REQUEST = 2**26
_LONGEST_ERROR = 2**20
_TARGET = re.compile(r"/(\w+)(?:~[^/]*)?(/.*)")
_KEY_HEADERS = (b"authorization", b"x-api-key", b"api-key", b"x-goog-api-key")
# Each of the two connections has its own.
_HOP_HEADERS = (
    *(b"host", b"connection", b"keep-alive", b"upgrade", b"expect", b"proxy-authorization"),
    *(b"content-length", b"transfer-encoding", b"accept-encoding"),
)

Headers = list[tuple[bytes, bytes]]


@dataclass(frozen=True)
class Relay:
    """One request for each connection. The key goes into its head and out of an error; the answer streams."""

    url: str
    key: str = field(repr=False)
    secret: str = field(repr=False)
    http: "httpx2.AsyncClient"
    window: ContextWindow | None = None

    def url_at(self, port: int, *, with_host: bool = False) -> str:
        """Return the harness's URL. `with_host` puts the real host in it, for one that tells the vendor by that."""
        host = f"~{quote(urlsplit(self.url).hostname or '')}" if with_host else ""
        return f"http://127.0.0.1:{port}/{self.secret}{host}{self._path}"

    @property
    def _path(self) -> str:
        return quote(urlsplit(self.url).path, safe="/%:@")

    async def __call__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        caller = _Caller(reader, writer)
        with suppress(h11.ProtocolError, OSError):
            request, body = await caller.read()
            asked = _TARGET.fullmatch(request.target.decode())
            if not (asked and hmac.compare_digest(asked[1], self.secret) and self._covers(asked[2])):
                await caller.refuse(404, "Only the model is served here.")
                return
            if self.window and self.window.overflows(body):
                await caller.refuse(400, self.window.too_long)
                return
            # A harness that hangs up has given up, and the model must then stop writing.
            passing = asyncio.create_task(self._pass_on(caller, request, asked[2], body))
            leaving = asyncio.create_task(reader.read())
            try:
                await asyncio.wait([passing, leaving], return_when=asyncio.FIRST_COMPLETED)
            finally:
                passing.cancel()
                leaving.cancel()
                await asyncio.gather(passing, leaving, return_exceptions=True)

    async def _pass_on(self, caller: "_Caller", request: h11.Request, target: str, body: bytes) -> None:
        import httpx2

        parts = urlsplit(self.url)
        headers = [(name, self._keyed(name, value)) for name, value in _passed(request.headers)]
        url = f"{parts.scheme}://{parts.netloc}{target}"
        try:
            call = self.http.build_request(request.method.decode(), url, headers=headers, content=body)
            answer = await self.http.send(call, stream=True)
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            await caller.refuse(502, f"Could not connect to {parts.netloc}: {str(error) or 'timed out'}")
            return
        try:
            fields = [(name, self._masked(value)) for name, value in _passed(answer.headers.raw, b"content-encoding")]
            if answer.is_success:
                await caller.begin(answer.status_code, fields)
                async for piece in answer.aiter_bytes():
                    await caller.send(h11.Data(piece))
                await caller.send(h11.EndOfMessage())
            else:
                await caller.answer(answer.status_code, fields, self._masked(_unlisted(await _read_error(answer))))
        finally:
            await answer.aclose()

    def _covers(self, target: str) -> bool:
        """A local server's other routes may download or delete models."""
        path = target.partition("?")[0]
        return path.startswith(f"{self._path}/") and ".." not in re.split(r"[/\\;#]", unquote(path))

    def _masked(self, answer: bytes) -> bytes:
        """Servers quote the key that they refuse."""
        return answer if self.key == DUMMY_KEY else answer.replace(self.key.encode(), b"*" * len(self.key))

    def _keyed(self, name: bytes, value: bytes) -> bytes:
        return value.replace(DUMMY_KEY.encode(), self.key.encode(), 1) if name in _KEY_HEADERS else value


class _Caller:
    """The harness's end of one request."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader = reader
        self._writer = writer
        self._http = h11.Connection(h11.SERVER)

    async def read(self) -> tuple[h11.Request, bytes]:
        request, body = None, bytearray()
        while len(body) <= _LARGEST_REQUEST:
            match self._http.next_event():
                case h11.NEED_DATA:
                    if self._http.they_are_waiting_for_100_continue:
                        await self.send(h11.InformationalResponse(status_code=100, headers=[]))
                    self._http.receive_data(await self._reader.read(65536))
                case h11.Request() as head:
                    request = head
                case h11.Data(data=data):
                    body += data
                case h11.EndOfMessage() if request:
                    return request, bytes(body)
                case _:
                    break
        raise ConnectionError("No whole request came.")

    async def send(self, event: h11.Event) -> None:
        self._writer.write(self._http.send(event) or b"")
        await self._writer.drain()

    async def begin(self, status: int, headers: Headers) -> None:
        await self.send(h11.Response(status_code=status, headers=[*headers, (b"connection", b"close")]))

    async def answer(self, status: int, headers: Headers, body: bytes) -> None:
        await self.begin(status, [*headers, (b"content-length", b"%d" % len(body))])
        await self.send(h11.Data(body))
        await self.send(h11.EndOfMessage())

    async def refuse(self, status: int, message: str) -> None:
        body = json.dumps({"type": "error", "error": {"type": "api_error", "message": message}}).encode()
        await self.answer(status, [(b"content-type", b"application/json")], body)


def _passed(headers: Iterable[tuple[bytes, bytes]], *others: bytes) -> Headers:
    return [(name.lower(), value) for name, value in headers if name.lower() not in (*_HOP_HEADERS, *others)]


async def _read_error(answer: "httpx2.Response") -> bytes:
    import httpx2

    body = b""
    with suppress(TimeoutError, httpx2.HTTPError):
        async with asyncio.timeout(2):
            async for piece in answer.aiter_bytes():
                if len(body := body + piece) > _LONGEST_ERROR:
                    break
    return body


def _unlisted(error: bytes) -> bytes:
    """Gemini puts its error in a list, where a harness finds no message."""
    with suppress(ValueError, RecursionError):
        match json.loads(error):
            case [{"error": _} as first, *_]:
                return json.dumps(first).encode()
    return error
