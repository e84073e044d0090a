"""Keeps the log's digest of turns close behind its events, out of the way of any turn."""

import asyncio

from oz_jupyter.analysis.frames.digest import edition, rows_since
from oz_jupyter.engine.event_store import EventStore

_AFTER_S = 2.0


class Digester:
    """Writes the digest a moment after each change."""

    def __init__(self, event_store: EventStore) -> None:
        self._event_store = event_store
        self._position = event_store.writer.digested(edition())
        self._alarm: asyncio.TimerHandle | None = None
        self._unsubscribe = event_store.subscribe(None, self._notice)
        self._notice()

    def catch_up(self) -> None:
        """If it cannot be written, readers fold a little more, and the next change tries again."""
        state, since = self._event_store.state, self._position
        if self._alarm:
            self._alarm.cancel()
        self._alarm = None
        rows = (row for name in state.changed.since(since) for row in rows_since(state.sessions[name], since))
        if state.position > since and self._event_store.writer.digest(edition(), state.position, rows):
            self._position = state.position

    def close(self) -> None:
        self._unsubscribe()
        self.catch_up()

    def _notice(self) -> None:
        if self._alarm is None and self._event_store.state.position > self._position:
            self._alarm = asyncio.get_running_loop().call_later(_AFTER_S, self.catch_up)
