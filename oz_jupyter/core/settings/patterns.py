"""A researcher's regular expressions. On the engine's loop, one that backtracks would stall everybody."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from oz_jupyter.core.errors import OzError

if TYPE_CHECKING:
    from regex import Match

SEARCHED = 2000
"""How much of a message a rule looks at."""
_PATIENCE_S = 0.25


def check_pattern(pattern: str) -> None:
    import regex

    try:
        re.compile(pattern)
        regex.compile(pattern)
    except (re.error, regex.error, OverflowError, RecursionError, ValueError, MemoryError) as error:
        raise OzError(f"The pattern {pattern!r} is not a regular expression: {error}.") from None


def search(pattern: str, text: str) -> "Match[str] | None":
    """In any case. One that takes too long has not matched."""
    try:
        return _search(pattern, text)
    except TimeoutError:
        return None


def has(pattern: str, text: str, *, if_too_long: bool) -> bool:
    try:
        return _search(pattern, text) is not None
    except TimeoutError:
        return if_too_long


def _search(pattern: str, text: str) -> "Match[str] | None":
    import regex

    return regex.search(pattern, text, regex.IGNORECASE, timeout=_PATIENCE_S)


def matches_by_line(pattern: str, text: str) -> Iterator[str]:
    """Raises `TimeoutError` if it takes too long."""
    import regex

    return (found[0] for found in regex.finditer(pattern, text, regex.I | regex.M, timeout=_PATIENCE_S))
