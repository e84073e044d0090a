"""Opens the seat that a panel behind the Jupyter login asks for, in whichever process runs the study."""

import asyncio
import re
import ssl
from http import HTTPStatus
from typing import NamedTuple
from urllib.parse import urljoin

from tornado.httpclient import HTTPClientError, HTTPRequest
from tornado.websocket import WebSocketClientConnection, WebSocketError, websocket_connect

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.links import split_link
from oz_jupyter.core.phrase import message_of
from oz_jupyter.core.seats import INVALID_LINK, NOT_RUNNING
from oz_jupyter.features.language.words import phrase
from oz_jupyter.files.home import StudyHome
from oz_jupyter.files.hub_link import hub_link
from oz_jupyter.files.registry import read_record
from oz_jupyter.server.addresses import LOOPBACK
from oz_jupyter.server.pinning import NOW_ENCRYPTED, context_for, distrusted
from oz_jupyter.server.preview.relayed import StudyPort
from oz_jupyter.server.protocol import Denied, Hello

_HUB = "hub"
"""In place of a link, for the seat that the Hub gives this user."""


class OpenSeat(NamedTuple):
    """A socket to the host that runs a study, and where that study's pages are."""

    socket: WebSocketClientConnection
    port: StudyPort


async def open_seat(greeting: str | bytes) -> OpenSeat | Denied:
    """Open a socket to whichever host runs the study."""
    hello = Hello.model_validate_json(greeting)
    try:
        if hello.link == _HUB:
            link = await asyncio.to_thread(hub_link)
            if "/console/" in link:
                raise OzError("You are an operator. Open your panel from the Hub's Services menu.")
            hello = hello.model_copy(update={"link": link, "part": "participant"})
        if hello.link is not None:
            return await _open_link(hello, hello.link)
        key = hello.study or ""
        record = read_record(StudyHome.keyed(key)) if re.fullmatch(r"[0-9a-f]+", key) else None
        if record and record.control:
            socket = await _open(hello, record.control.url, record.control.key)
            return OpenSeat(socket, StudyPort(f"http://{LOOPBACK}:{record.port}/"))
    except OzError as error:
        return Denied.saying(message_of(error))
    except (OSError, HTTPClientError, WebSocketError):
        if hello.link:
            return Denied.saying(phrase("link_silent"), retry=True)
    return Denied.saying(NOT_RUNNING, retry=True)


async def _open_link(hello: Hello, text: str) -> OpenSeat:
    """A link is opened from here, since a browser may be barred from its address, and cannot pin a certificate."""
    if (link := split_link(text.strip())) is None:
        raise OzError(INVALID_LINK)
    try:
        port = StudyPort(urljoin(f"http{link.socket.removeprefix('ws')}", ".."), context_for(link))
        return OpenSeat(await _open(hello, link.socket, link.token, port.tls), port)
    except ssl.SSLCertVerificationError:
        raise OzError(distrusted(link)) from None
    except HTTPClientError as error:
        if error.code == HTTPStatus.UPGRADE_REQUIRED:
            raise OzError(NOW_ENCRYPTED) from None
        raise


async def _open(hello: Hello, url: str, seat: str, tls: ssl.SSLContext | None = None) -> WebSocketClientConnection:
    request = HTTPRequest(url, connect_timeout=5, request_timeout=5, follow_redirects=False, ssl_options=tls)
    host = await websocket_connect(request, max_message_size=2**30)
    if host.protocol:
        host.protocol.set_nodelay(True)
    await host.write_message(hello.model_copy(update={"seat": seat, "open": None, "link": None}).model_dump_json())
    return host
