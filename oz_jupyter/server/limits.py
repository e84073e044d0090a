"""How much a link may ask of the server. Each limit is far above real use, and is listed in `docs/security.md`."""

import json
import sys
import time
from contextlib import suppress

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.storable import MAX_NESTING
from oz_jupyter.features.language.words import phrase

MAX_SOCKETS = 2000
MAX_SOCKETS_OF_A_SEAT = 100
BURST, PER_SECOND = 2000, 100
BYTES_A_REQUEST = 40_000
"""A larger request counts as several."""
_RESERVE = 20
TOO_FAST = phrase("too_fast")
TOO_MANY = phrase("too_many_pages")


class Allowance:
    """One seat's requests, over all its sockets."""

    def __init__(self) -> None:
        self._left, self._counted_at = float(BURST), time.monotonic()

    def spend(self, size: int) -> None:
        if self._refill() < (cost := _cost(size)):
            raise OzError(TOO_FAST)
        self._left -= cost

    def borrow(self, size: int) -> float:
        """For what nobody would send again. Returns the seconds to wait first, which leave room for a message."""
        self._left = self._refill() - _cost(size)
        return max(0, _RESERVE - self._left) / PER_SECOND

    def _refill(self) -> float:
        now = time.monotonic()
        self._left, self._counted_at = min(BURST, self._left + (now - self._counted_at) * PER_SECOND), now
        return self._left


def _cost(size: int) -> float:
    return max(1, size / BYTES_A_REQUEST)


def check_nesting(raw: str | bytes) -> None:
    """Refuse JSON that is nested too deeply.

    What is stored gains levels in the log and in each frame, and every parser on the way has a limit.
    """
    text = raw if isinstance(raw, str) else raw.decode(errors="replace")
    if text.count("[") + text.count("{") <= MAX_NESTING:
        return
    with suppress(RecursionError):
        try:
            layer = [json.loads(text)]
        except ValueError:
            return  # The request's own parser says what is wrong.
        for _ in range(MAX_NESTING):
            inside = (value.values() if isinstance(value, dict) else value for value in layer if _nests(value))
            if not (layer := [child for children in inside for child in children if _nests(child)]):
                return
    raise OzError(f"That data is nested too deeply. The limit is {MAX_NESTING} lists or tables, one inside another.")


def _nests(value: object) -> bool:
    return isinstance(value, dict | list)


def allow_enough_files() -> None:
    """Raise the limit on open files.

    Each socket is an open file, and a Mac starts a process with room for only 256.
    """
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 4 * MAX_SOCKETS if hard == resource.RLIM_INFINITY else min(hard, 4 * MAX_SOCKETS)
        if 0 < soft < wanted:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
