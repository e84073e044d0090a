"""Calls a model for a harness, which then needs neither the key nor a network of its own."""

import asyncio
import hmac
import json
import re
import ssl
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from urllib.parse import quote, unquote, urlsplit

from oz_jupyter.backends.keys import DUMMY_KEY
from oz_jupyter.runner.link import join

_CONNECT_S = 15
_LONGEST_ERROR = 2**20
_END_OF_HEAD = b"\r\n\r\n"
_REQUEST = re.compile(rb"([A-Z]+) /(\w+)(/[!-~]*) HTTP/1\.[01]")
_KEY_HEADERS = (b"authorization", b"x-api-key", b"api-key")


@dataclass(frozen=True)
class Relay:
    """One request for each connection. The key goes into its head and out of an error; the rest streams as it comes."""

    url: str
    key: str = field(repr=False)
    secret: str = field(repr=False)

    def url_at(self, port: int) -> str:
        return f"http://127.0.0.1:{port}/{self.secret}{self._path}"

    @property
    def _path(self) -> str:
        return quote(urlsplit(self.url).path, safe="/%:@")

    async def __call__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        first, headers = await _read_head(reader)
        asked = _REQUEST.fullmatch(first)
        if not (asked and hmac.compare_digest(asked[2], self.secret.encode()) and self._covers(asked[3].decode())):
            await _refuse(reader, writer, 404, "Only the model is served here.")
            return
        parts = urlsplit(self.url)
        try:
            secure = await asyncio.to_thread(_trust) if parts.scheme == "https" else None
            calling = asyncio.open_connection(parts.hostname, parts.port or (443 if secure else 80), ssl=secure)
            answer, request = await asyncio.wait_for(calling, _CONNECT_S)
        except OSError as error:
            await _refuse(reader, writer, 502, f"Could not connect to {parts.netloc}: {str(error) or 'timed out'}")
            return
        headers = [self._keyed(header) for header in headers if _name(header) not in (b"host", b"accept-encoding")]
        request.write(_head(b"%s %s HTTP/1.1" % (asked[1], asked[3]), [b"host: " + parts.netloc.encode(), *headers]))

        async def pass_head() -> None:
            status, fields = await _read_head(answer)
            writer.write(self._masked(_head(status, fields)))
            if not re.match(rb"HTTP/\S+ [12]", status):
                writer.write(self._masked(await _read_error(answer)))

        await join((reader, writer), (answer, request), first=pass_head)

    def _covers(self, target: str) -> bool:
        """A local server's other routes may download or delete models."""
        path = target.partition("?")[0]
        return path.startswith(f"{self._path}/") and ".." not in re.split(r"[/\\;]", unquote(path))

    def _masked(self, answer: bytes) -> bytes:
        """Servers quote the key that they refuse. Its length stays, so that the answer's framing still holds."""
        return answer if self.key == DUMMY_KEY else answer.replace(self.key.encode(), b"*" * len(self.key))

    def _keyed(self, header: bytes) -> bytes:
        return header.replace(DUMMY_KEY.encode(), self.key.encode(), 1) if _name(header) in _KEY_HEADERS else header


@cache
def _trust() -> ssl.SSLContext:
    """The system's own certificates, which Python on macOS does not find by itself."""
    import truststore

    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


async def _read_head(reader: asyncio.StreamReader) -> tuple[bytes, list[bytes]]:
    first, *headers = (await reader.readuntil(_END_OF_HEAD)).strip().splitlines()
    return first, [header for header in headers if _name(header) not in (b"connection", b"keep-alive", b"upgrade")]


async def _read_error(reader: asyncio.StreamReader) -> bytes:
    """Until the server closes, as it was asked to, or falls silent."""
    body = b""
    with suppress(TimeoutError):
        while len(body) < _LONGEST_ERROR and (more := await asyncio.wait_for(reader.read(65536), 1)):
            body += more
    return body


def _head(first: bytes, headers: list[bytes]) -> bytes:
    return b"\r\n".join([first, *headers, b"connection: close"]) + _END_OF_HEAD


def _name(header: bytes) -> bytes:
    return header.partition(b":")[0].strip().lower()


async def _refuse(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, status: int, message: str) -> None:
    body = json.dumps({"type": "error", "error": {"type": "api_error", "message": message}}).encode()
    headers = [b"content-type: application/json", b"content-length: %d" % len(body)]
    writer.write(_head(b"HTTP/1.1 %d Refused" % status, headers) + body)
    # Hanging up on a request that is still coming would hide the answer.
    async with asyncio.timeout(_CONNECT_S):
        while await reader.read(65536):
            pass
