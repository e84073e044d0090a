"""A researcher's regular expressions. On the engine's loop, one that backtracks would stall everybody."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.written import checked

if TYPE_CHECKING:
    from regex import Match

SEARCHED = 2000
"""How much of a message a rule looks at."""
_PATIENCE_S = 0.25


def check_pattern(pattern: str) -> None:
    """Refuse a pattern that is not a regular expression."""
    import regex

    try:
        re.compile(pattern)
        regex.compile(pattern)
    except (re.error, regex.error, OverflowError, RecursionError, ValueError, MemoryError) as error:
        raise OzError(f"The pattern {pattern!r} is not a regular expression: {error}.") from None


Pattern = Annotated[str, checked(check_pattern)]


def search(pattern: str, text: str) -> "Match[str] | None":
    """Return the first match, in any case. A search that takes too long has not matched."""
    try:
        return _search(pattern, text)
    except TimeoutError:
        return None


def has(pattern: str, text: str, *, if_too_long: bool) -> bool:
    """Return whether the text has a match, or `if_too_long` if the search takes too long."""
    try:
        return _search(pattern, text) is not None
    except TimeoutError:
        return if_too_long


def _search(pattern: str, text: str) -> "Match[str] | None":
    import regex

    return regex.search(pattern, text, regex.IGNORECASE, timeout=_PATIENCE_S)


def matches_by_line(pattern: str, text: str) -> Iterator[str]:
    """Yield each match, with ^ and $ at every line. Raises `TimeoutError` if it takes too long."""
    import regex

    return (found[0] for found in regex.finditer(pattern, text, regex.I | regex.M, timeout=_PATIENCE_S))
