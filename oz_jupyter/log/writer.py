"""Keeps the disk off the event loop: one thread commits whatever has queued up."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from oz_jupyter.log.store import Entry, Store
from oz_jupyter.model.events import Event


class Writer:
    def __init__(self, store: Store, committed: Callable[[list[Event]], None]) -> None:
        """`committed` is called on the loop with each entry's events, in the log's order, once they are on disk."""
        self._store = store
        self._committed = committed
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="oz-log")
        self._queue: list[tuple[Entry, asyncio.Future[None]]] = []
        self._draining: asyncio.Task[None] | None = None

    async def append(self, entry: Entry) -> None:
        done = asyncio.get_running_loop().create_future()
        self._queue.append((entry, done))
        if self._draining is None or self._draining.done():
            self._draining = asyncio.create_task(self._drain())
        await asyncio.shield(done)

    async def erase(self, session: str) -> None:
        await asyncio.get_running_loop().run_in_executor(self._thread, self._store.erase, session)

    async def close(self) -> None:
        if self._draining:
            await self._draining
        await asyncio.get_running_loop().run_in_executor(self._thread, self._store.close)
        self._thread.shutdown()

    async def _drain(self) -> None:
        while self._queue:
            taken, self._queue = self._queue, []
            entries = [entry for entry, _ in taken]
            try:
                batches = await asyncio.get_running_loop().run_in_executor(self._thread, self._store.append, entries)
                for events, (_, done) in zip(batches, taken, strict=True):
                    self._committed(events)
                    done.set_result(None)
            except Exception as error:  # Handed on: each caller raises it.
                for _, done in taken:
                    if not done.done():
                        done.set_exception(error)
