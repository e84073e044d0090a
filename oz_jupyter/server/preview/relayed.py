"""Answers for an app on Jupyter's port, since a browser there may not reach the study's own.

The study may be a stranger's, so its answers get this side's policy, and it gets none of Jupyter's cookies.
"""

import asyncio
import json
import ssl
from typing import NamedTuple
from urllib.parse import urlsplit

from jupyter_server.auth.decorator import allow_unauthenticated

from oz_jupyter.server.preview.forwarding import SWITCHING, ForwardedRequest
from oz_jupyter.server.preview.guarded import GuardedApp

_CONNECT_S = 10


class StudyPort(NamedTuple):
    """Where a study's pages are, as this server reaches them."""

    url: str
    """With a slash at the end."""
    tls: ssl.SSLContext | None = None


class RelayedApps:
    """The apps that one panel's socket has been given."""

    def __init__(self, port: StudyPort, base: str, by_key: dict[str, "RelayedApps"]) -> None:
        self.port, self.base, self._by_key = port, base, by_key

    def notice(self, frame: str | bytes) -> None:
        """Take the key from a frame that has one."""
        acknowledges = isinstance(frame, str) and frame.startswith('{"type":"ack"') and '"preview":{' in frame
        if acknowledges and (preview := json.loads(frame).get("preview")):
            self._by_key[preview["key"]] = self

    def close(self) -> None:
        """Have its addresses lead nowhere."""
        for key in [key for key, apps in self._by_key.items() if apps is self]:
            del self._by_key[key]


class RelayedApp(GuardedApp):
    """An app's address. A sandboxed page sends no login, so the key stands in, as on the study's port."""

    def initialize(self, by_key: dict[str, RelayedApps]) -> None:
        self._by_key = by_key

    def find(self, key: str) -> str | None:
        if (apps := self._by_key.get(key)) is None:
            return None
        self._port = apps.port
        return f"{apps.base}{key}/"

    async def answer(self) -> None:
        url = urlsplit(self._port.url)
        tls = (self._port.tls or True) if url.scheme == "https" else None
        async with asyncio.timeout(_CONNECT_S):
            exchange = ForwardedRequest(
                *await asyncio.open_connection(url.hostname, url.port or (443 if tls else 80), ssl=tls)
            )
        headers = [
            *self.asked_headers(),
            ("host", url.netloc),
            *[("origin", "null")] * ("Origin" in self.request.headers),
        ]
        status, answered = await self.forward(exchange, f"{url.path}preview/{self.path_args[0]}{self.target}", headers)
        if status == SWITCHING:
            await self.carry_socket(exchange, answered)
        else:
            self.begin(status, answered)
            await self.pass_on(exchange)

    @allow_unauthenticated
    async def get(self, key: str) -> None:
        await super().get(key)

    head = post = put = patch = delete = get

    @allow_unauthenticated
    def options(self, key: str) -> None:
        super().options(key)
