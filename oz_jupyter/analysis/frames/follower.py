"""The state of a log, brought up to date by folding only what is new."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from oz_jupyter.core.state.study import State
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.log.loading import catch_up
from oz_jupyter.log.reading import LogReader
from oz_jupyter.progress import progress


class Follower:
    """Keeps a log's state up to date, for any number of threads."""

    def __init__(self, source: LogReader) -> None:
        self.source = source
        self._state = FEATURES.new_state()
        self._lock = threading.RLock()

    @contextmanager
    def now(self) -> Iterator[State]:
        """Yield the current state, which does not change until the block ends."""
        with self._lock, progress("Reading the study"):  # The caller too may take long, by loading sessions.
            catch_up(self._state, self.source, commands=False)
            yield self._state
