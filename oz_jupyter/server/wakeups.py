"""Decides when a socket looks at its feed."""

import asyncio
from collections.abc import Callable

from oz_jupyter.engine.event_store import EventStore

LIST_EVERY_S = 0.05
"""Nobody reads a list of sessions faster, and in a crowd each frame of it would hold up somebody's message."""


class Wakeups:
    """Sets `changed` after each change to a session, or with None to any.

    For a panel that `lists` them all, it does so at once only for the one that it watches, and in a quiet study.
    """

    def __init__(self, event_store: EventStore, session: str | None, *, lists: bool) -> None:
        self.changed = asyncio.Event()
        self._event_store = event_store
        self._resting: asyncio.TimerHandle | None = None
        self._missed = False
        self._unwatch: Callable[[], None] = lambda: None
        self._unsubscribe = event_store.subscribe(session, self._pace if lists else self.changed.set)

    def watch(self, session: str) -> None:
        self._unwatch()
        self._unwatch = self._event_store.subscribe(session, self._wake)

    def close(self) -> None:
        self._unwatch()
        self._unsubscribe()
        if self._resting:
            self._resting.cancel()

    def _wake(self) -> None:
        self.changed.set()

    def _pace(self) -> None:
        self._missed = self._resting is not None
        if not self._missed:
            self.changed.set()
            self._resting = asyncio.get_running_loop().call_later(LIST_EVERY_S, self._rested)

    def _rested(self) -> None:
        self._resting = None
        if self._missed:
            self._pace()
