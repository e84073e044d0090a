"""The `embed` setting."""

import re
from typing import Annotated

from pydantic import Field, JsonValue

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.core.written import listed, shorthand

# As strict as a content security policy, into which an origin is written.
_ADDRESS = re.compile(r"(https?)://([a-z0-9-]+(?:\.[a-z0-9-]+)*)(?::([0-9]{1,5}))?([/?#]\S*)?", re.I | re.ASCII)
_USUAL_PORT = {"http": 80, "https": 443}


def split_origin(address: str) -> tuple[str, str] | None:
    """Return an address's origin as a browser spells it, and the rest. Return None if it is no web address."""
    if not (found := _ADDRESS.fullmatch(address)):
        return None
    scheme = found[1].lower()
    if not 0 < (port := int(found[3] or _USUAL_PORT[scheme])) < 2**16:
        return None
    return f"{scheme}://{found[2].lower()}" + ("" if port == _USUAL_PORT[scheme] else f":{port}"), found[4] or ""


def parse_origins(given: JsonValue) -> tuple[str, ...]:
    """Return the origins that a person has listed."""
    origins: dict[str, None] = {}
    for written in listed(given):
        if not isinstance(written, str) or not (parts := split_origin(written)):
            raise OzError(
                f'embed lists origins, such as "https://my-app.example" or "http://localhost:3000", and {written!r} is '
                "not one. Name each in full, with no *."
            )
        origin, rest = parts
        if rest not in ("", "/"):
            raise OzError(
                f'An origin in embed has no path. Write "{origin}", and give the whole address to link(app=...).'
            )
        origins[origin] = None
    return tuple(origins)


class EmbedSettings(Settings):
    """Says which web pages may hold the assistant."""

    embed: Annotated[tuple[str, ...], shorthand(parse_origins, list[str] | str)] = ()
    """The origins of the web pages that may hold the assistant, such as ["https://my-app.example"].

    See [Inside your own web app](embedding.md).
    """
    embed_label: Annotated[str, Field(min_length=1, max_length=100)] | None = None
    """What your web page is told as the `condition`, which the participant can read.

    By default it is a letter: "A" for the first condition in study.toml, "B" for the second, and so on.
    """
