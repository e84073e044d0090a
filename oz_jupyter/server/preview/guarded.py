"""What every answer under a preview's address has in common, on a study's port and through Jupyter.

An app is a stranger's code, and there is only one port. So each answer is sandboxed, which gives it an origin of its
own, and its policy allows no address but the app's. Nothing that the app's server says can add a header.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import unquote, urlsplit

from tornado.iostream import StreamClosedError
from tornado.web import HTTPError, RequestHandler, stream_request_body

from oz_jupyter.server.preview.forwarding import ForwardedRequest, Headers

APP_ROUTE = r"/preview/([0-9a-f]{32})/.*"
LARGEST_BODY = 4 * 2**20
_SANDBOX = "sandbox allow-scripts allow-forms allow-modals allow-pointer-lock"
_INERT = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_HEADERS = {
    "Content-Security-Policy": _INERT,
    # The only header that also stops WebRTC, in the browsers that know it. `begin` checks each redirect.
    "Connection-Allowlist": "(response-origin);redirects=allow",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Cache-Control": "no-store",
    # To a page with no origin, its own modules are another site's. The address is the only credential.
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Allow-Methods": "*",
    "Access-Control-Allow-Headers": "*",
    # Or nginx holds back a stream of events.
    "X-Accel-Buffering": "no",
}
# No cookie, login or address of the browser's, and nothing that a proxy has added.
_ASKED = re.compile(
    r"(?i)accept|accept-language|content-type|range|last-event-id|upgrade-insecure-requests|sec-fetch-(mode|dest)|"
    r"sec-websocket-(key|version|protocol)|x-requested-with|x-csrf-?token|x-app-authorization|hx-[a-z-]+"
)
_ANSWERED = ("content-type", "content-range")
_NOT_HERE = "This preview opens only beside its chat."


def policy(address: str) -> str:
    """Return the content security policy of an app's pages."""
    own = f"{address} data: blob:"
    return (
        f"{_SANDBOX}; default-src {own} 'unsafe-inline' 'unsafe-eval'; connect-src {own} ws{address[4:]}; "
        f"frame-src {address}; form-action {address}; object-src 'none'"
    )


@stream_request_body
class GuardedApp(RequestHandler):
    """A subclass finds the app for a key, and answers for it."""

    address: str
    """The app's root as the browser knows it, with a slash at the end."""
    target: str
    """The path and query that the app is asked for."""
    _exchange: ForwardedRequest | None = None

    def find(self, key: str) -> str | None:
        """Return the address of the app with that key, if there is one."""
        raise NotImplementedError

    async def answer(self) -> None:
        """Answer the request."""
        raise NotImplementedError

    def set_default_headers(self) -> None:
        self.clear_header("Server")
        for name, value in _HEADERS.items():
            self.set_header(name, value)

    def check_xsrf_cookie(self) -> None:
        """No cookie counts here."""

    def compute_etag(self) -> None:
        return None

    def write_error(self, status_code: int, **details: object) -> None:
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        self.finish(_NOT_HERE if status_code in (403, 404) else "The app's server did not answer.")

    def prepare(self) -> None:
        key, self._body = self.path_args[0], bytearray()
        if (address := self.find(key)) is None:
            raise HTTPError(404)
        # In a tab of its own, no policy could keep the app from going to another site.
        if self.request.headers.get("Sec-Fetch-Dest") == "document":
            raise HTTPError(403)
        self.address, self.target = address, (self.request.uri or "").partition(f"/preview/{key}")[2]
        self.request.connection.set_max_body_size(LARGEST_BODY)  # type: ignore[union-attr]

    def data_received(self, chunk: bytes) -> None:
        self._body += chunk

    async def get(self, key: str) -> None:
        try:
            await self.answer()
        except StreamClosedError:
            pass
        except OSError:
            raise HTTPError(502) from None
        finally:
            self.on_connection_close()

    head = post = put = patch = delete = get

    def options(self, key: str) -> None:
        self.set_header("Access-Control-Max-Age", 600)
        self.set_status(204)

    def on_connection_close(self) -> None:
        super().on_connection_close()
        if self._exchange:
            self._exchange.close()

    @property
    def root(self) -> str:
        """The path of the app's root in the browser."""
        return urlsplit(self.address).path

    @property
    def navigating(self) -> bool:
        """Whether the answer is to be shown as a page. Over plain HTTP a browser says so only in the second way."""
        headers = self.request.headers
        return headers.get("Sec-Fetch-Mode", "navigate" * ("Upgrade-Insecure-Requests" in headers)) == "navigate"

    def asked_headers(self) -> Headers:
        """Return those of the request's headers that an app may see."""
        return [(name.lower(), value) for name, value in self.request.headers.get_all() if _ASKED.fullmatch(name)]

    async def forward(self, exchange: ForwardedRequest, target: str, headers: Headers) -> tuple[int, Headers]:
        """Pass the request on, and return the status and headers of the answer."""
        self._exchange = exchange
        if self.request.headers.get("Upgrade", "").lower() == "websocket":
            headers = [*headers, ("connection", "Upgrade"), ("upgrade", "websocket")]
        return await exchange.ask(self.request.method or "GET", target, headers, bytes(self._body))

    def begin(self, status: int, headers: Iterable[tuple[str, str]]) -> bool:
        """Set the answer's status and the headers that an app may set. Return whether it is a page that may run."""
        given = dict(headers)
        self.set_status(status)
        self.set_header("Content-Type", "application/octet-stream")
        for name in given.keys() & _ANSWERED:
            self.set_header(name, given[name])
        if "location" in given:
            # After a redirect, a browser no longer compares the path with the policy.
            path = unquote(given["location"].partition("?")[0])
            if not given["location"].startswith(self.root) or re.search(r"/\.\.(/|#|$)|[\\\x00-\x1f]", path):
                raise HTTPError(502)
            self.set_header("Location", given["location"])
        if page := self.navigating and re.fullmatch(r"(?i)text/html(;[^,]*)?", given.get("content-type", "")):
            self.set_header("Content-Security-Policy", policy(self.address))
        return bool(page)

    async def pass_on(self, exchange: ForwardedRequest) -> None:
        """Send the rest of an answer as it comes."""
        while piece := await exchange.read():
            self.write(piece)
            await self.flush()

    async def carry_socket(self, exchange: ForwardedRequest, headers: Headers) -> None:
        """Join the browser to a WebSocket that the other end has accepted."""
        with suppress(OSError):
            await exchange.splice(self.detach(), headers)
