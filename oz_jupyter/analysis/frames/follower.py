"""The state of a log, brought up to date by folding only what is new."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from oz_jupyter.core.folds.fold import fold_stored
from oz_jupyter.core.state.study import State
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.log.gc_pause import gc_paused
from oz_jupyter.log.reading import LogReader


class Follower:
    """Keeps a log's state up to date, for any number of threads."""

    def __init__(self, source: LogReader, session: str | None = None) -> None:
        """With a `session`, the state has only that one."""
        self.source = source
        self._session = session
        self._state = FEATURES.new_state()
        self._lock = threading.RLock()

    @contextmanager
    def now(self) -> Iterator[State]:
        """Yield the current state, which does not change until the block ends."""
        with self._lock:
            if (last := self.source.last()) > self._state.position:
                new = self.source.events(self._state.position, last, without=FEATURES.unfolded, session=self._session)
                with gc_paused():
                    for event in new:
                        fold_stored(self._state, event)
                self._state.position = last
            yield self._state
