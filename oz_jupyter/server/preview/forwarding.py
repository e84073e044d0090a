"""One HTTP request over a connection that is already open, which may go on as a WebSocket."""

import asyncio
from contextlib import suppress

import h11
from tornado.iostream import IOStream

Headers = list[tuple[str, str]]
SWITCHING = 101
_PIECE = 2**16


class ForwardedRequest:
    """Each method raises `OSError` if the other end breaks off, or does not speak HTTP."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer
        self._http = h11.Connection(h11.CLIENT)

    async def ask(self, method: str, target: str, headers: Headers, body: bytes = b"") -> tuple[int, Headers]:
        """Send the request, and return the status and headers of the answer."""
        sized = [*headers, ("content-length", str(len(body)))] if body or method not in ("GET", "HEAD") else headers
        try:
            encoded = [(name.encode(), value.encode("latin-1")) for name, value in sized]
            events = h11.Request(method=method, target=target, headers=encoded), h11.Data(body), h11.EndOfMessage()
            self._writer.write(b"".join(self._http.send(event) or b"" for event in events))
        except (h11.ProtocolError, UnicodeError) as error:
            raise ConnectionError(str(error)) from None
        while isinstance(event := await self._next(), h11.Response | h11.InformationalResponse):
            if event.status_code >= 200 or event.status_code == SWITCHING:
                return event.status_code, [(name.decode(), value.decode("latin-1")) for name, value in event.headers]
        raise ConnectionError("it hung up")

    async def read(self) -> bytes:
        """Return more of the answer's body, or nothing at its end."""
        return bytes(event.data) if isinstance(event := await self._next(), h11.Data) else b""

    async def read_all(self, most: int) -> bytes:
        """Return the answer's body."""
        body = bytearray()
        while piece := await self.read():
            if len(body := body + piece) > most:
                raise ConnectionError("its answer is too large")
        return bytes(body)

    async def splice(self, browser: IOStream, headers: Headers) -> None:
        """Tell the browser that its WebSocket is accepted, and carry bytes both ways until either end closes."""

        async def inward() -> None:
            with suppress(OSError):
                while True:
                    self._writer.write(await browser.read_bytes(_PIECE, partial=True))
                    await self._writer.drain()
            self.close()

        kept = [
            f"{name}: {value}" for name, value in headers if name in ("sec-websocket-accept", "sec-websocket-protocol")
        ]
        head = "\r\n".join(["HTTP/1.1 101 Switching Protocols", "Connection: Upgrade", "Upgrade: websocket", *kept])
        carrying = asyncio.create_task(inward())
        try:
            await browser.write(f"{head}\r\n\r\n".encode("latin-1") + self._http.trailing_data[0])
            while piece := await self._reader.read(_PIECE):
                await browser.write(piece)
        finally:
            browser.close()
            self.close()
            await asyncio.wait([carrying])

    def close(self) -> None:
        """Hang up."""
        self._writer.close()

    async def _next(self) -> object:
        try:
            while (event := self._http.next_event()) is h11.NEED_DATA:
                self._http.receive_data(await self._reader.read(_PIECE))
        except h11.ProtocolError as error:
            raise ConnectionError(str(error)) from None
        return event
