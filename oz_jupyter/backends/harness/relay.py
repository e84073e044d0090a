"""A proxy that calls a model for a harness, which then needs neither the key nor a network of its own."""

import asyncio
import hmac
import json
import re
from collections.abc import Iterable
from contextlib import aclosing, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote, urlsplit

from oz_jupyter.backends.keys import DUMMY_KEY
from oz_jupyter.backends.local.ollama import ContextWindow
from oz_jupyter.backends.loopback import CancellingHandler, LoopbackServer

if TYPE_CHECKING:
    import httpx2

_LONGEST_ERROR = 2**20
_TARGET = re.compile(r"/(\w+)(?:~[^/]*)?(/.*)")
_KEY_HEADERS = ("authorization", "x-api-key", "api-key", "x-goog-api-key")
# These describe one connection, so they are not passed on to the next.
_HOP_HEADERS = (
    *("host", "connection", "keep-alive", "upgrade", "expect", "proxy-authorization"),
    *("content-length", "transfer-encoding", "accept-encoding"),
)


@dataclass(frozen=True)
class Relay:
    """Adds the key to each request, streams the answer back, and masks the key in errors."""

    url: str
    key: str = field(repr=False)
    secret: str = field(repr=False)
    http: "httpx2.AsyncClient"
    window: ContextWindow | None = None

    def listen(self) -> LoopbackServer:
        """Start serving on this computer. The caller closes the server."""
        return LoopbackServer((".*", _RelayHandler, {"relay": self}), keep_alive=False)

    def url_at(self, port: int, *, with_host: bool = False) -> str:
        """Return the harness's URL. `with_host` puts the real host in it, for a harness that tells vendors by host."""
        host = f"~{quote(urlsplit(self.url).hostname or '')}" if with_host else ""
        return f"http://127.0.0.1:{port}/{self.secret}{host}{self._path}"

    def upstream_url(self, target: str) -> str | None:
        """Return where a request goes, or None to refuse it. A local server's other routes may delete models."""
        asked = _TARGET.fullmatch(target)
        if not (asked and hmac.compare_digest(asked[1].encode(), self.secret.encode())):
            return None
        path, server = asked[2].partition("?")[0], urlsplit(self.url)
        inside = path.startswith(f"{self._path}/") and ".." not in re.split(r"[/\\;#]", unquote(path))
        return f"{server.scheme}://{server.netloc}{asked[2]}" if inside else None

    def masked(self, answer: bytes) -> bytes:
        """Return the answer without the key, since servers quote a key that they refuse."""
        return answer if self.key == DUMMY_KEY else answer.replace(self.key.encode(), b"*" * len(self.key))

    @property
    def _path(self) -> str:
        return quote(urlsplit(self.url).path, safe="/%:@")


class _RelayHandler(CancellingHandler):
    def initialize(self, relay: Relay) -> None:
        self._relay = relay

    async def post(self) -> None:
        url, window = self._relay.upstream_url(self.request.uri or ""), self._relay.window
        if url is None:
            self._refuse(404, "Only the model is served here.")
        elif window and window.overflows(self.request.body):
            self._refuse(400, window.too_long)
        else:
            self.work = asyncio.create_task(self._pass_on(url))
            (failure,) = await asyncio.gather(self.work, return_exceptions=True)
            if failure is not None:
                self.detach().close()  # Ending the response would pass half an answer off as a whole one.

    get = head = put = patch = delete = options = post

    async def _pass_on(self, url: str) -> None:
        import httpx2

        relay, request = self._relay, self.request
        headers = [
            (name, value.replace(DUMMY_KEY, relay.key, 1) if name in _KEY_HEADERS else value)
            for name, value in _end_to_end(request.headers.get_all())
        ]
        try:
            call = relay.http.build_request(
                request.method or "", url, headers=httpx2.Headers(headers, "latin-1"), content=request.body
            )
            answer = await relay.http.send(call, stream=True)
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            self._refuse(502, f"Could not connect to {urlsplit(url).netloc}: {str(error) or 'timed out'}")
            return
        async with aclosing(answer):
            self.set_status(answer.status_code)
            for name in ("content-type", "date", "server"):
                self.clear_header(name)
            for name, value in _end_to_end(answer.headers.multi_items(), "content-encoding"):
                self.add_header(name, relay.masked(value.encode()))
            if answer.is_success:
                await self.flush()
                async for piece in answer.aiter_bytes():
                    self.write(piece)
                    await self.flush()
            else:
                self.write(relay.masked(_unlisted(await _read_error(answer))))

    def _refuse(self, status: int, message: str) -> None:
        self.set_status(status)
        self.write({"type": "error", "error": {"type": "api_error", "message": message}})


def _end_to_end(headers: Iterable[tuple[str, str]], *dropped: str) -> list[tuple[str, str]]:
    return [(name.lower(), value) for name, value in headers if name.lower() not in (*_HOP_HEADERS, *dropped)]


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
    """Take Gemini's error out of its list, where a harness finds no message."""
    with suppress(ValueError, RecursionError):
        match json.loads(error):
            case [{"error": _} as first, *_]:
                return json.dumps(first).encode()
    return error
