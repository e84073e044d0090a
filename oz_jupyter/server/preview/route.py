"""Answers for an app on a study's port: with the project's files, or with what its server says."""

import asyncio
import re
from collections.abc import Mapping
from functools import partial
from urllib.parse import urljoin

from tornado.web import HTTPError

from oz_jupyter.features.preview.service.app_server import PreviewServer
from oz_jupyter.features.project.contents import text_in
from oz_jupyter.features.project.limits import LARGEST_FILE
from oz_jupyter.server.preview.forwarding import SWITCHING, ForwardedRequest, Headers
from oz_jupyter.server.preview.guarded import GuardedApp
from oz_jupyter.server.preview.rewriting import fit_page, fit_styles
from oz_jupyter.server.preview.views import AppView

_LARGEST_PAGE = 20 * 2**20
_MOST_COOKIES = 100
_AT_ONCE = 20_000
"""A larger page is rewritten on a thread, so that it holds up no turn."""
_EXPIRED = re.compile(r"(?i);\s*(max-age=(0|-)|expires=[^;]* ?\b1970\b)")


class AppRoute(GuardedApp):
    """An app's address."""

    def initialize(self, views: Mapping[str, AppView]) -> None:
        self._views = views

    def find(self, key: str) -> str | None:
        if (view := self._views.get(key)) is None or not view.preview:
            return None
        self._view = view
        return f"{view.base}{key}/"

    async def answer(self) -> None:
        if self._view.preview is True:
            await self._from_files()
        elif server := self._view.server:
            await self._from_server(server)
        else:
            raise HTTPError(404)

    async def _from_files(self) -> None:
        status, kind, content, location = self._view.site.answer(self.target, navigating=self.navigating)
        if status == 200 and self.request.method not in ("GET", "HEAD") and not self.navigating:
            status, kind, content = 405, "text/plain", b"This app has no server."
        moved = [("location", self.root + location)] if location else []
        await self._write(content, page=self.begin(status, [("content-type", kind), *moved]))

    async def _from_server(self, server: PreviewServer) -> None:
        await server.settled()
        exchange, headers = ForwardedRequest(*await server.connect()), self._headers_for(server)
        status, answered = await self.forward(exchange, self.target, headers)
        _keep_cookies(server.cookies, [value for name, value in answered if name == "set-cookie"])
        if status == SWITCHING:
            await self.carry_socket(exchange, answered)
            return
        given = dict(answered)
        if "location" in given:
            whole = urljoin(f"http://localhost{self.target}", given["location"])
            given["location"] = re.sub(r"^https?://(localhost|127\.0\.0\.1)(:\d+)?/?", self.root, whole)
        page, kind = self.begin(status, given.items()), given.get("content-type", "")
        length = given.get("content-length", "")
        if page or kind.startswith(("text/css", "text/html")) or (length.isdigit() and int(length) <= LARGEST_FILE):
            content = await exchange.read_all(_LARGEST_PAGE)
            same = [path for path, file in server.files.items() if file == content]
            if self.request.method == "GET" and len(same) == 1:
                server.rereads[same[0]] = partial(_read_again, server, self.target, headers)
            if kind == "text/html" and text_in(content) is not None:  # Our script pushes the page's own word too far.
                self.set_header("Content-Type", "text/html; charset=utf-8")
            await self._write(content, page=page)
        else:
            await self.flush()
            await self.pass_on(exchange)

    def _headers_for(self, server: PreviewServer) -> Headers:
        host = f"localhost:{server.settings.port}"
        headers = [(name.removeprefix("x-app-"), value) for name, value in self.asked_headers()]
        headers += [("host", host), *[("origin", f"http://{host}")] * ("Origin" in self.request.headers)]
        cookies = "; ".join(f"{name}={value}" for name, value in server.cookies.items())
        return [*headers, ("cookie", cookies)] if cookies else headers

    async def _write(self, content: bytes, *, page: bool) -> None:
        if fit := fit_page if page else fit_styles if self._headers["Content-Type"].startswith("text/css") else None:
            work = partial(fit, content, self.root)
            content = work() if len(content) < _AT_ONCE else await asyncio.to_thread(work)
        if content:
            self.write(content)


def _keep_cookies(cookies: dict[str, str], lines: list[str]) -> None:
    for line in lines:
        name, _, value = (part.strip() for part in line.partition(";")[0].partition("="))
        cookies.pop(name, None)
        if not _EXPIRED.search(line) and len(cookies) < _MOST_COOKIES:
            cookies[name] = value


async def _read_again(server: PreviewServer, target: str, headers: Headers) -> bytes:
    exchange = ForwardedRequest(*await server.connect())
    try:
        await exchange.ask("GET", target, headers)
        return await exchange.read_all(LARGEST_FILE)
    finally:
        exchange.close()
