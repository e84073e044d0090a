"""Commits the entries from one round of the event loop in one transaction."""

import asyncio
from collections.abc import Callable, Iterable

from oz_jupyter.core.events.base import Event
from oz_jupyter.log.digest import DigestRow
from oz_jupyter.log.store import Entry, Store


class Writer:
    """Commits entries to a `Store` in batches, for callers on the event loop.

    It commits on the loop itself: everything there waits on a commit anyway, and a thread costs more than the disk
    does. The slower the disk, the more entries gather for the next commit.
    """

    def __init__(self, store: Store, committed: Callable[[list[Event]], None]) -> None:
        """`committed` is called with each entry's events, in the log's order, once they are committed."""
        self._store = store
        self._committed = committed
        self._queue: list[tuple[Entry, asyncio.Future[None]]] = []
        self._exclusive = asyncio.Lock()

    async def append(self, entry: Entry) -> None:
        """Queue an entry, and return once it is committed."""
        loop = asyncio.get_running_loop()
        done = loop.create_future()
        self._queue.append((entry, done))
        loop.call_soon(self._commit)
        await asyncio.shield(done)

    def digested(self, edition: str) -> int:
        """Return the position up to which this edition's rows of `turns()` are cached, or 0."""
        return self._store.digested(edition)

    def digest(self, edition: str, position: int, rows: Iterable[DigestRow]) -> bool:
        """Cache rows of `turns()`, and return whether that worked. It is skipped during an erasure."""
        return not self._exclusive.locked() and self._store.digest(edition, position, rows)

    async def erase(self, session: str) -> None:
        """Erase a session's content on a thread. Entries wait until that is done."""
        await self._in_thread(lambda: self._store.erase(session))

    async def close(self) -> None:
        """Commit what is queued, and close the log."""
        self._commit()
        await self._in_thread(self._store.close)

    async def _in_thread(self, slow: Callable[[], None]) -> None:
        try:
            async with self._exclusive:
                await asyncio.to_thread(slow)
        finally:
            self._commit()

    def _commit(self) -> None:
        if not self._queue or self._exclusive.locked():
            return
        taken, self._queue = self._queue, []
        try:
            batches = self._store.append([entry for entry, _ in taken])
        except Exception as error:  # Handed on: each caller raises it.
            for _, done in taken:
                done.set_exception(error)
            return
        for events, (_, done) in zip(batches, taken, strict=True):
            try:
                self._committed(events)
            except Exception as error:  # The other entries are on disk too, and must still be passed on.
                done.set_exception(error)
            else:
                done.set_result(None)
