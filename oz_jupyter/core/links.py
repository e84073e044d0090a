"""The form of a link, and how its secret is masked in text."""

import re
from typing import NamedTuple, TypeVar, cast

T = TypeVar("T")

PIN_DIGITS = 32
KEY_PREFIX = "sk-ep-"
"""Of an endpoint's key, so that it can be masked wherever it is shown."""
_PAGES = "(?:chat|console|class)"
_LINK = re.compile(rf"(https?://[^\s#?@/]+(?:/[^\s#?]*)?/{_PAGES}/)#([0-9a-f]+)(?:-([0-9a-f]{{{PIN_DIGITS}}}))?")
# A whole token, a student's shorter one, or one that a table has cut off. LaTeX puts a backslash before the #.
SECRET = (
    r"(?:(?<=/chat/#)|(?<=/console/#)|(?<=/class/#)|(?<=/chat/\\#)|(?<=/console/\\#)|(?<=/class/\\#)"
    rf"|(?<=[#&]assistant=)|(?<={KEY_PREFIX}))"
    r"(?:[0-9a-f]{32}|[0-9a-f]{14}(?![0-9a-f])|[0-9a-f]{1,31}(?=\.\.\.|…))"
)


class LinkParts(NamedTuple):
    """The parts of a link."""

    page: str
    token: str
    pin: str | None = None
    """The start of the fingerprint of the study's own certificate, if the link leads to that."""

    def __str__(self) -> str:
        # After the #, a token stays in the browser and out of every proxy's log.
        return f"{self.page}#{self.token}" + (f"-{self.pin}" if self.pin else "")

    @property
    def socket(self) -> str:
        scheme, _, rest = self.page.partition(":")
        return f"{'wss' if self.pin or scheme == 'https' else 'ws'}:{rest}socket"


def split_link(link: str) -> LinkParts | None:
    """Return the parts of a link, or None if the text is not one."""
    found = _LINK.fullmatch(link)
    return LinkParts(*found.groups()) if found else None


def link_to_app(address: str, token: str) -> str:
    """Return a link that opens a web page of the researcher's own, whose `embed.js` takes the token from it."""
    return f"{address}{'&' if '#' in address else '#'}assistant={token}"


def token_of(link: str) -> str:
    """Return the token of a link to one of Oz's pages or to an app."""
    return link.partition("#")[2].rpartition("assistant=")[2].partition("-")[0]


def mask_links(value: T) -> T:
    """Return text, or lists and dicts of it, with the secret of each link and key starred out at its own length."""
    if isinstance(value, dict):
        return cast(T, {key: mask_links(item) for key, item in value.items()})
    if isinstance(value, list):
        return cast(T, [mask_links(item) for item in value])
    if isinstance(value, str) and any(sign in value for sign in ("/#", "/\\#", "assistant=", KEY_PREFIX)):
        return cast(T, re.sub(SECRET, lambda found: "*" * len(found[0]), value))
    return value
