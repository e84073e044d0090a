"""A study's own port: its two pages and their socket, and no other route. The only port that is ever shared."""

import random
import socket
from pathlib import Path
from typing import Any

from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.web import Application, RequestHandler, StaticFileHandler

from oz_jupyter.model.errors import OzError
from oz_jupyter.server.network import LOOPBACK
from oz_jupyter.server.protocol import MAX_FRAME

STATIC = Path(__file__).parent.parent / "static"
# Below the range from which systems pick outgoing ports, so that it is still free after a restart.
_PORTS = range(20_000, 30_000)
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
_LANDING = (
    '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
    "<title>Connected</title><h1>You are connected</h1><p>To begin, open the link that you were given.</p></html>"
)

Route = tuple[str, type[RequestHandler], dict[str, Any]]


class Guarded(RequestHandler):
    def set_default_headers(self) -> None:
        self.clear_header("Server")
        for name, value in _HEADERS.items():
            self.set_header(name, value)


class Landing(Guarded):
    def get(self) -> None:
        self.write(_LANDING)


class Missing(Guarded):
    def prepare(self) -> None:
        self.send_error(404)


class Page(Guarded, StaticFileHandler):
    pass


class ConsolePage(Page):
    def set_default_headers(self) -> None:
        super().set_default_headers()
        # xterm.js writes its colours and sizes into style elements.
        policy = _HEADERS["Content-Security-Policy"].replace("style-src 'self'", "style-src 'self' 'unsafe-inline'")
        self.set_header("Content-Security-Policy", policy)


def page_routes() -> list[Route]:
    pages = [(rf"/{name}/(|[\w.-]+)", page, _files(name)) for name, page in (("chat", Page), ("console", ConsolePage))]
    return [("/", Landing, {}), *pages]


def _files(name: str) -> dict[str, Any]:
    return {"path": str(STATIC / name), "default_filename": "index.html"}


class Listener:
    def __init__(self, routes: list[Route], port: int | None, *, network: bool = False) -> None:
        """With no `port` it picks one that can be asked for again; with 0, any."""
        self._application = Application(
            list(routes),
            default_handler_class=Missing,
            compress_response=True,
            log_function=lambda handler: None,
            websocket_max_message_size=MAX_FRAME,
            websocket_ping_interval=20,
        )
        self._servers: list[HTTPServer] = []
        self.network = network
        self._listen(_bind(port, network))

    def rebind(self, *, network: bool) -> None:
        """Open the same port to the network, or close it again. Sockets that are connected stay so."""
        if network == self.network:
            return
        self._servers[-1].stop()
        try:
            self._listen(_bind(self.port, network))
        except OzError:
            self._listen(_bind(self.port, self.network))
            raise
        self.network = network

    async def close(self) -> None:
        for server in self._servers:
            server.stop()
            await server.close_all_connections()

    def _listen(self, sockets: list[socket.socket]) -> None:
        self.port: int = sockets[0].getsockname()[1]
        server = HTTPServer(self._application, max_body_size=2**16, idle_connection_timeout=60)
        server.add_sockets(sockets)
        self._servers.append(server)


def _bind(port: int | None, network: bool) -> list[socket.socket]:
    for candidate in random.SystemRandom().sample(_PORTS, 50) if port is None else [port]:
        try:
            return bind_sockets(candidate, "0.0.0.0" if network else LOOPBACK, socket.AF_INET)
        except OSError as error:
            problem = f"Cannot listen on port {candidate}: {error.strerror}."
    raise OzError(f"{problem} Stop the program that uses it, or choose another with `oz serve FOLDER --port N`.")
