"""A study's time. It runs steadily from the computer's, so that setting that clock neither stalls nor ends a timer."""

import time
from datetime import UTC, datetime, timedelta


class StudyClock:
    """A clock that starts from the computer's time, never before `not_before`, and never jumps."""

    def __init__(self, not_before: datetime | None) -> None:
        self.set(not_before)

    def set(self, not_before: datetime | None) -> None:
        """Take up the computer's time again."""
        now = datetime.fromtimestamp(time.time(), UTC)
        self._start, self._started_s = max(now, not_before or now), _steady_s()

    def now(self) -> datetime:
        return self._start + timedelta(seconds=_steady_s() - self._started_s)


def _steady_s() -> float:
    """Return steady seconds. Unlike `time.monotonic` on Linux and macOS, they go on while a laptop sleeps."""
    for name in ("CLOCK_BOOTTIME", "CLOCK_MONOTONIC"):
        if hasattr(time, name):
            return time.clock_gettime(getattr(time, name))
    return time.monotonic()
