"""An HTTP server that also speaks TLS on the same port, so that sharing a study breaks no link on this computer."""

import asyncio
import socket
import ssl
from collections.abc import Callable
from typing import Any

from tornado.httpserver import HTTPServer
from tornado.iostream import IOStream, SSLIOStream

_TLS_HANDSHAKE = b"\x16"


class OptionalTlsServer(HTTPServer):
    """An HTTP server that also speaks TLS on the same port."""

    def initialize(self, *args: Any, tls: Callable[[], ssl.SSLContext | None], **options: Any) -> None:  # type: ignore[override]
        super().initialize(*args, **options)
        self._tls = tls
        self._greetings: set[asyncio.Task[None]] = set()

    def handle_stream(self, stream: IOStream, address: tuple[Any, ...]) -> None:
        if context := self._tls():
            task = asyncio.create_task(self._greet(stream.socket, address, context))
            self._greetings.add(task)
            task.add_done_callback(self._greetings.discard)
        else:
            super().handle_stream(stream, address)

    async def close_all_connections(self) -> None:
        for task in self._greetings:
            task.cancel()
        await asyncio.gather(*self._greetings, return_exceptions=True)
        await super().close_all_connections()

    async def _greet(self, connection: socket.socket, address: tuple[Any, ...], context: ssl.SSLContext) -> None:
        stream: IOStream | None = None
        try:
            async with asyncio.timeout(self.conn_params.header_timeout):
                await _ready(connection)
                if connection.recv(1, socket.MSG_PEEK) == _TLS_HANDSHAKE:
                    connection = context.wrap_socket(connection, server_side=True, do_handshake_on_connect=False)
                    await _shake_hands(connection)
                    stream = SSLIOStream(connection)
                else:
                    stream = IOStream(connection)
            super().handle_stream(stream, address)
        except OSError:
            pass  # A browser breaks off a handshake each time that it doubts the certificate. Tornado would log each.
        finally:
            if stream is None:
                connection.close()


async def _shake_hands(connection: ssl.SSLSocket) -> None:
    while True:
        try:
            return connection.do_handshake()
        except (ssl.SSLWantReadError, ssl.SSLWantWriteError) as wanted:
            await _ready(connection, to_write=isinstance(wanted, ssl.SSLWantWriteError))


async def _ready(connection: socket.socket, *, to_write: bool = False) -> None:
    loop, ready = asyncio.get_running_loop(), asyncio.Event()
    add, remove = (loop.add_writer, loop.remove_writer) if to_write else (loop.add_reader, loop.remove_reader)
    add(connection.fileno(), ready.set)
    try:
        await ready.wait()
    finally:
        remove(connection.fileno())
