"""How Oz calls a model's server: with the system's certificates and proxy, and never following a redirect."""

import ipaddress
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

if TYPE_CHECKING:
    import httpx2

_CONNECT_S = 10


def on_this_computer(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified


def http_client(url: str) -> "httpx2.AsyncClient":
    """Return a client for the server at `url`. Blocks while it imports and reads certificates."""
    import httpx2

    # Oz keeps the deadline. A redirect would take the key to a server that the settings do not name.
    return httpx2.AsyncClient(
        timeout=httpx2.Timeout(None, connect=_CONNECT_S),
        follow_redirects=False,
        # Given a transport, the client reads no proxy variable.
        transport=httpx2.AsyncHTTPTransport() if on_this_computer(url) else None,
    )


def get_json(url: str, key: str | None) -> object:
    """Return the JSON at `url`, or None if no server gives any there within seconds. Blocks."""
    import httpx2

    headers = {"authorization": f"Bearer {key}"} if key else {}
    transport = httpx2.HTTPTransport() if on_this_computer(url) else None
    try:
        with httpx2.Client(timeout=3, transport=transport) as client:
            return client.get(url, headers=headers).raise_for_status().json()
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError, RecursionError):
        return None
