"""The words that Oz ships, in a file for each language."""

import json
import re
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from babel import Locale

ENGLISH = "en"
SHIPPED = (ENGLISH, "de", "es", "fr", "pt", "ja", "zh", "ar")
"""All but English were translated by a language model."""
PLACEHOLDER = re.compile(r"\{(\w+)\}")
Entry = str | dict[str, str]
"""A text, or one for each plural form, such as "one" and "other"."""
Section = Literal["panel", "server"]
"""A browser is sent all of "panel". Words of "server" reach it only when they are shown, so they may tell more."""


def base_of(tag: str) -> str:
    """Return the language of a tag, such as "de" for "de-AT"."""
    return tag.partition("-")[0]


@cache
def section(language: str, name: Section) -> dict[str, Entry]:
    """Return one section of a language's catalogue, which is empty if Oz ships none."""
    if language not in SHIPPED:
        return {}
    entries: dict[str, Entry] = json.loads((files(__package__) / "catalogues" / f"{language}.json").read_bytes())[name]
    return entries


@cache
def catalogue(language: str) -> dict[str, Entry]:
    """Return all of a language's words, by key."""
    return section(language, "panel") | section(language, "server")


def general_form(entry: Entry) -> str:
    """Return an entry's text, or its plural form for most numbers."""
    return entry if isinstance(entry, str) else entry["other"]


def placeholders(text: str) -> set[str]:
    """Return the names that stand between braces."""
    return set(PLACEHOLDER.findall(text))


@cache
def locale_of(tag: str) -> "Locale":
    """Return a language's name, direction, plurals and numbers. Raises `ValueError` if it is not known."""
    from babel import Locale, UnknownLocaleError

    try:
        return Locale.parse(tag, sep="-")
    except UnknownLocaleError as error:
        raise ValueError(tag) from error
