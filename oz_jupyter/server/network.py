"""This machine's addresses, and what people are told about one that is shared."""

import io
import ipaddress
import re
import socket
from urllib.parse import urlsplit

import psutil
import segno

from oz_jupyter.core.errors import OzError
from oz_jupyter.features.procedure.addresses import has_host
from oz_jupyter.server.addresses import LOOPBACK

_VIRTUAL = ("docker", "br-", "bridge", "veth", "virbr", "vmnet", "vboxnet", "cni", "podman", "tun", "utun", "wg")
_NEVER_PUBLIC = (".localhost", ".local", ".internal", ".home.arpa", ".lan", ".test")


def own_addresses() -> list[str]:
    """Return the addresses at which another computer could reach this one, the likeliest first."""
    up = {name for name, stats in psutil.net_if_stats().items() if stats.isup}
    found = [
        (name.lower().startswith(_VIRTUAL), address.is_link_local, str(address))
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in up and entry.family == socket.AF_INET
        if not (address := ipaddress.ip_address(entry.address)).is_loopback
    ]
    return [address for *_, address in sorted(found, key=lambda ranked: ranked[:2])]


def is_local_name(name: str) -> bool:
    """Return whether no stranger could register a name, and so point a page of theirs at this computer."""
    name = name.removesuffix(".")
    numeric = re.fullmatch(r"[\d.]+|\[[\da-f:.]+\]", name)
    return bool(numeric) or "." not in name or name.endswith(_NEVER_PUBLIC) or name == socket.gethostname().lower()


def leads_here(address: str, port: int) -> bool:
    """Return whether an address is this computer's own port on a network, and not a tunnel's."""
    if not address.endswith(f":{port}"):
        return False
    try:
        return socket.gethostbyname(urlsplit(address).hostname or "") in own_addresses()
    except (OSError, ValueError):
        return False


def tunnel_address(url: str) -> str:
    """Return a tunnel's address as links use it, or refuse one that cannot work."""
    url = url.strip().rstrip("/")
    if not re.fullmatch(r"https?://([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?(/[^\s?#]*)?", url) or not has_host(url):
        raise OzError(f"{url!r} is not a web address. Give the tunnel's, such as https://name.example.org.")
    return url


def qr_in_text(address: str) -> str:
    """Return an address's QR code, drawn in characters."""
    drawing = io.StringIO()
    segno.make_qr(address).terminal(out=drawing, compact=True, border=2)
    # Forced to light on dark, since a light theme would otherwise invert the code.
    return "\n".join(f"\x1b[97;40m{line}\x1b[0m" for line in drawing.getvalue().splitlines())


def announce(address: str, port: int, *, network: bool, fingerprint: str | None) -> str:
    """Return what `study.share()` and `oz serve --share` say. It holds no seat, so a saved notebook may keep it."""
    parts = urlsplit(address)
    lines = [f"The study is shared at {address}"]
    if fingerprint:
        lines += [
            "Encrypted: yes, with a certificate that this computer made.",
            "Each browser warns once that the connection is not private, because no authority has signed it. "
            "Choose Advanced, then proceed. JupyterLab's side panel checks the certificate itself, and does not warn.",
            f"To be sure that it is this computer, compare the certificate's SHA-256 in the browser: {fingerprint}",
            "An iPhone or iPad may show the page and never connect. If so, share through a tunnel.",
        ]
    elif parts.scheme == "https":
        lines.append("Encrypted: yes, by HTTPS as far as the tunnel or proxy, whose provider can read the messages.")
    else:
        lines.append("Not encrypted: others on this network can read the messages and links. Use a network you trust.")
    if not network:
        lines.append(f"Point the tunnel at http://{LOOPBACK}:{port}, and at nothing else.")
    elif others := [f"{parts.scheme}://{own}:{port}" for own in own_addresses() if own != parts.hostname]:
        lines.append(f"If the other device cannot reach it, share one of these as the url: {', '.join(others)}")
    lines.append("Open the address on the other device to check that it gets through, then give it session.link().")
    lines.append("It stays shared, also after a restart, until you call study.unshare().")
    return "\n".join(lines)
