"""Which values the log can keep. TOML and Python's JSON reader give some that it cannot."""

import math
from datetime import date, time

from oz_jupyter.core.errors import OzError, at

MAX_NESTING = 64
_MOST_BITS = 1000


def well_formed(text: str) -> str:
    """Return text that can be stored: the halves of a surrogate pair are joined, and a lone half becomes U+FFFD."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def check_storable(value: object, depth: int = 0) -> None:
    """Refuse a value that the log could not hold."""
    match value:
        case dict() | list() if depth == MAX_NESTING:
            raise OzError(f"It is nested too deeply. The limit is {MAX_NESTING} lists or tables, one inside another.")
        case dict():
            for key, item in value.items():
                check_storable(key)
                with at(key):
                    check_storable(item, depth + 1)
        case list():
            for item in value:
                check_storable(item, depth + 1)
        case str() if not value.isascii():
            try:
                value.encode()
            except UnicodeEncodeError:
                raise OzError("It has half of a character, which cannot be stored.") from None
        case float() if not math.isfinite(value):
            raise OzError(f"The number {value} cannot be stored. Give a finite one.")
        case int() if value.bit_length() > _MOST_BITS:
            raise OzError("That number is too large to be stored.")
        case date() | time():
            raise OzError(f'Put a date or a time between quotes, like "{value}".')
