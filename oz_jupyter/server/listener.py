"""A study's own port: its pages, their socket and previews, and nothing else. The only port that is ever shared."""

import asyncio
import gzip
import os
import random
import socket
import ssl
from collections.abc import Callable, Collection
from functools import lru_cache
from http import HTTPStatus
from pathlib import Path
from typing import Any

from tornado.httputil import HTTPServerRequest
from tornado.netutil import bind_sockets
from tornado.routing import Matcher, Rule
from tornado.web import Application, HTTPError, RequestHandler

from oz_jupyter.core.errors import OzError
from oz_jupyter.features.language.words import Words
from oz_jupyter.server.addresses import LOOPBACK, STATIC
from oz_jupyter.server.network import is_local_name
from oz_jupyter.server.page_words import landing, worded_page, worded_script
from oz_jupyter.server.protocol import MAX_FRAME
from oz_jupyter.server.tls_server import OptionalTlsServer

# Below the range from which systems pick outgoing ports, so that it is still free after a restart.
_PORTS = range(20_000, 30_000)
# xterm.js and CodeMirror write style elements, and a study's own interface is loaded as a blob.
_POLICY = (
    "default-src 'none'; script-src 'self' blob:{web}; style-src 'self' 'unsafe-inline'{web}; "
    "img-src 'self' data: blob:{web}; font-src 'self' data:{web}; media-src 'self' data: blob:{web}; "
    "connect-src 'self'{web}; frame-src 'self' blob:{web}; base-uri 'none'; form-action 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY.format(web=""),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}

Route = tuple[str, type[RequestHandler], dict[str, Any]]


class Guarded(RequestHandler):
    """A handler that sends the headers which keep a page private."""

    def set_default_headers(self) -> None:
        self.clear_header("Server")
        for name, value in _HEADERS.items():
            self.set_header(name, value)


class Landing(Guarded):
    """The page at the root of the study's address."""

    def initialize(self, words: Callable[[], Words]) -> None:
        self._words = words

    def get(self) -> None:
        self.write(landing(self._words()))


class Missing(Guarded):
    """The answer to an address that leads nowhere."""

    def prepare(self) -> None:
        self.send_error(404)


class Misdirected(Guarded):
    """The answer to a request under a name that is not this study's."""

    def prepare(self) -> None:
        self.set_status(403)
        self.finish("This page has not been shared at this address. Ask for a new link.")


class Unencrypted(Guarded):
    """Sends a browser on to TLS, since an address that is typed is tried without it."""

    def prepare(self) -> None:
        if "Upgrade" in self.request.headers:
            self.send_error(HTTPStatus.UPGRADE_REQUIRED)
        else:
            self.redirect(f"https://{self.request.host}{self.request.uri}")


class StaticPage(Guarded):
    """The files of one page: the chat, the console, the class, or the chat inside a researcher's web page."""

    def initialize(
        self,
        folder: Path,
        custom: Callable[[], bool],
        words: Callable[[], Words],
        framers: Callable[[], Collection[str]] = lambda: ["'self'"],
    ) -> None:
        self._folder, self._words = folder, words
        # A survey platform may frame the participant's page. Nobody else's site may frame a backstage one.
        framing = "" if folder.name == "chat" else "; frame-ancestors " + (" ".join(sorted(framers())) or "'none'")
        self.set_header("Content-Security-Policy", _POLICY.format(web=" https:" if custom() else "") + framing)

    async def get(self, name: str) -> None:
        path = self._folder / (name or "index.html")
        if path.suffix not in _TYPES or not os.path.isfile(path):  # noqa: PTH113 It takes a name of any length.
            raise HTTPError(404)
        self.set_header("Content-Type", f"{_TYPES[path.suffix]}; charset=utf-8")
        packed = "gzip" in self.request.headers.get("Accept-Encoding", "")
        if path.name == "embed.js":
            script = worded_script(path.read_text(encoding="utf-8"), self._words())
            if packed:
                self.set_header("Content-Encoding", "gzip")
            self.write(await asyncio.to_thread(gzip.compress, script.encode(), 6, mtime=0) if packed else script)
        elif path.name == "index.html" and self._folder.name in ("chat", "embed"):
            words = self._words()
            title = words("chat") if self._folder.name == "chat" else words("assistant")
            self.write(worded_page(path.read_text(encoding="utf-8"), title, words))
        elif packed:
            self.set_header("Content-Encoding", "gzip")
            self.write(await asyncio.to_thread(_packed, path, path.stat().st_mtime_ns))
        else:
            self.write(path.read_bytes())

    head = get


@lru_cache(maxsize=32)
def _packed(path: Path, version: int) -> bytes:
    """Once, since packing a script takes longer than sending it, and a class opens thirty pages at a time."""
    return gzip.compress(path.read_bytes(), 6, mtime=0)


def page_routes(custom: Callable[[], bool], words: Callable[[], Words]) -> list[Route]:
    """Return the routes of the pages. `custom` says whether the study's own interface may load from the web."""
    files = {name: {"folder": STATIC / name, "custom": custom, "words": words} for name in ("chat", "console", "class")}
    pages = ((rf"/{name}/(|[\w.-]+)", StaticPage, options) for name, options in files.items())
    return [("/", Landing, {"words": words}), *pages]


def embed_routes(
    custom: Callable[[], bool], words: Callable[[], Words], origins: Callable[[], Collection[str]]
) -> list[Route]:
    """Return the routes of `embed.js` and of the page that it frames, which only `origins` may do."""
    options = {"folder": STATIC / "embed", "custom": custom, "words": words, "framers": origins}
    return [
        (r"/(embed\.js)", StaticPage, options),
        (r"/embed/(math\.js|files\.js)", StaticPage, options | {"folder": STATIC / "chat"}),
        (r"/embed/(|[\w.-]+)", StaticPage, options),
    ]


class _When(Matcher):
    def __init__(self, holds: Callable[[HTTPServerRequest], bool]) -> None:
        self._holds = holds

    def match(self, request: HTTPServerRequest) -> dict[str, Any] | None:
        return {} if self._holds(request) else None


class Listener:
    """A study's port."""

    def __init__(
        self,
        routes: list[Route],
        port: int | socket.socket | None,
        *,
        network: bool = False,
        tls: ssl.SSLContext | None = None,
        answers_to: Callable[[str], bool] = is_local_name,
        **settings: Any,
    ) -> None:
        """With no `port` it picks one that can be asked for again. `answers_to` judges the name in a Host header."""
        self._application = Application(
            [
                Rule(_When(lambda request: not answers_to(request.host_name)), Misdirected),
                Rule(_When(lambda request: not self.admits(request)), Unencrypted),
                *routes,
            ],
            default_handler_class=Missing,
            compress_response=True,
            log_function=lambda handler: None,
            websocket_max_message_size=MAX_FRAME,
            websocket_ping_interval=20,
            **settings,
        )
        self._servers: list[OptionalTlsServer] = []
        self.tls = tls
        self.network = network
        self._listen([port] if isinstance(port, socket.socket) else _bind(port, network))

    def admits(self, request: HTTPServerRequest) -> bool:
        """Whether it is encrypted, or need not be."""
        return self.tls is None or request.protocol == "https" or request.remote_ip == LOOPBACK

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
        server = OptionalTlsServer(
            self._application, tls=lambda: self.tls, max_body_size=2**16, idle_connection_timeout=60
        )
        server.add_sockets(sockets)
        self._servers.append(server)


def _bind(port: int | None, network: bool) -> list[socket.socket]:
    for candidate in random.SystemRandom().sample(_PORTS, 50) if port is None else [port]:
        try:
            return bind_sockets(candidate, "0.0.0.0" if network else LOOPBACK, socket.AF_INET)
        except OSError as error:
            problem = f"Cannot listen on port {candidate}: {error.strerror}."
    raise OzError(f"{problem} Stop the program that uses it, or choose another with `oz serve FOLDER --port N`.")
