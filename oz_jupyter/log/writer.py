"""Commits the entries from one round of the event loop in one transaction."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from oz_jupyter.core.errors import OzError, deleting_withdrawn
from oz_jupyter.core.events.base import Event
from oz_jupyter.log.store import Entry, Store

T = TypeVar("T")
_READER_TRIES, _READER_S = 40, 0.05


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
        self.folders = asyncio.Lock()
        """Held while the sessions' folders are filed to or erased, so that no erased word is written again."""

    async def append(self, entry: Entry) -> None:
        """Queue an entry, and return once it is committed."""
        loop = asyncio.get_running_loop()
        done = loop.create_future()
        self._queue.append((entry, done))
        loop.call_soon(self._commit)
        await asyncio.shield(done)

    async def drained(self) -> Store:
        """Commit what is queued, and return the store, which is free until the caller next waits."""
        while self._exclusive.locked():
            async with self._exclusive:
                pass
        self._commit()
        return self._store

    async def close(self, finish: Callable[[Store], None]) -> None:
        """Commit what is queued, and close the log by calling `finish` on a thread."""
        async with self.folders:
            await self.drained()
            await self._in_thread(lambda: finish(self._store))

    async def erase(self, session: str) -> None:
        """Erase a session's content. Returns only once the bytes are gone from its folder, the database and journal.

        Entries wait only for each short step on the database, which holds little but the newest events.
        """
        async with self.folders:
            folder = await self._in_thread(lambda: self._store.forget(session))
            try:
                with deleting_withdrawn():
                    await asyncio.to_thread(folder.erase)
            finally:
                await self._in_thread(self._store.rebuild)
        for _ in range(_READER_TRIES):
            if await self._in_thread(self._store.empty_journal):
                return
            await asyncio.sleep(_READER_S)
        raise OzError(
            f"The session is withdrawn, but its words are still in the log in {self._store.folder}, because another "
            "program is reading that. Close that program and withdraw the session again."
        )

    async def _in_thread(self, slow: Callable[[], T]) -> T:
        try:
            async with self._exclusive:
                return await asyncio.to_thread(slow)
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
