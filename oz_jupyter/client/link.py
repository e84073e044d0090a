"""Shows links and QR codes, and keeps links out of saved notebooks."""

import io
import sys
from base64 import b64encode
from collections.abc import Callable
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import segno

from oz_jupyter.core.links import LinkParts, mask_links, split_link, token_of
from oz_jupyter.server.addresses import LOOPBACK
from oz_jupyter.server.network import qr_in_text

if TYPE_CHECKING:
    from ipywidgets import Widget


class Link(str):
    """A private address, which `session.link` and `study.link` return. A notebook masks it; `print` shows it all."""

    _panel: "Callable[[], Widget]"
    _revoke: Callable[[str], object]

    def __new__(cls, url: str, panel: "Callable[[], Widget]", revoke: Callable[[str], object]) -> "Link":
        link = super().__new__(cls, url)
        link._panel, link._revoke = panel, revoke
        return link

    def revoke(self) -> None:
        """Make the link stop working, and disconnect whoever is using it. Asking for the link again gives a new one.

        Example:
            session.link().revoke()
        """
        self._revoke(token_of(self))

    def __repr__(self) -> str:
        return "<private link: print() it to see it>"

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        return str, (str(self),)

    def _repr_mimebundle_(self, **options: object) -> dict[str, object]:
        view = {"version_major": 2, "version_minor": 0, "model_id": self._panel().model_id}
        return {"text/plain": repr(self), "application/vnd.jupyter.widget-view+json": view}


def for_a_frame(url: str) -> str:
    """Return a link that a frame on this computer can open, where nobody could accept the study's own certificate."""
    if not ((link := split_link(url)) and link.pin):
        return url
    page = urlsplit(link.page)
    return str(LinkParts(f"http://{LOOPBACK}:{page.port}{page.path}", link.token))


def mask_displayed_links() -> None:
    """Mask links in every value that a kernel displays, since tables and containers keep only their text."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is None or not hasattr(shell, "kernel") or hasattr(shell.display_formatter.format, "masks_links"):
        return
    from IPython.display import DisplayObject, IFrame

    unmasked = shell.display_formatter.format

    def masked(value: object, *args: Any, **options: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        data, metadata = unmasked(value, *args, **options)
        # Like print(), these are written to show a link that works.
        return data if isinstance(value, DisplayObject | IFrame) else mask_links(data), metadata

    masked.masks_links = True  # type: ignore[attr-defined]
    shell.display_formatter.format = masked


def show_qr(address: str) -> None:
    """Show an address as a QR code. A notebook gets a picture, since gaps between lines of text would spoil it."""
    from IPython.core.getipython import get_ipython

    shell = get_ipython()
    if shell is None or not hasattr(shell, "kernel"):
        print(qr_in_text(address))
        return
    picture = io.BytesIO()
    segno.make_qr(address).save(picture, kind="png", scale=5)
    shell.display_pub.publish({"image/png": b64encode(picture.getvalue()).decode(), "text/plain": "<QR code>"})
