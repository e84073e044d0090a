"""An HTTP server for a harness to call: on a free loopback port, and served from the loop that it was made on."""

import asyncio
import socket
from typing import Any

from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.web import Application, RequestHandler


class LoopbackServer:
    """Serves Tornado routes on 127.0.0.1 until it is closed."""

    def __init__(self, *routes: tuple[str, type[RequestHandler], dict[str, Any]], keep_alive: bool = True) -> None:
        sockets = bind_sockets(0, "127.0.0.1")
        sockets[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Each piece of a stream goes out at once.
        self.port: int = sockets[0].getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self._http = HTTPServer(Application(list(routes), log_function=lambda _: None), no_keep_alive=not keep_alive)
        self._http.add_sockets(sockets)

    async def close(self) -> None:
        self._http.stop()
        await self._http.close_all_connections()


class CancellingHandler(RequestHandler):
    """A handler that cancels its `work` when the caller hangs up, since a harness that does has given up."""

    work: asyncio.Future[Any] | None = None

    def on_connection_close(self) -> None:
        if self.work:
            self.work.cancel()
