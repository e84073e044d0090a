"""Decides when a running study's events are filed, so that its inbox stays small and its kept rows current."""

import asyncio
from contextlib import suppress
from typing import NamedTuple

from oz_jupyter.core.errors import OzError
from oz_jupyter.engine.engine import Engine
from oz_jupyter.log.format import microseconds
from oz_jupyter.log.reading import Head, LogReader
from oz_jupyter.server.storage.filing import file_beside_engine, owed_filing
from oz_jupyter.server.storage.helper_process import in_helper_process

_LOOK_S = 5.0
_QUIET_S = 30
"""A session that is open is derived once it has been quiet for so long. One that has ended waits one look."""
_FULL_INBOX = 1_000_000
"""An erasure rebuilds the database while commits wait, so that must stay quick."""
_WORTH_DERIVING = 250_000
"""Sessions with fewer bytes between them are read in less time than a helper takes to start."""
_DERIVING_S = 5.0
"""A withdrawal waits for the job in hand, so each is short."""
_AT_ONCE = 20


class _Due(NamedTuple):
    to_file: list[Head]
    to_derive: set[str]
    look_again: bool
    """Whether time alone may make more sessions due."""


class Filer:
    """Looks at the log every few seconds, for as long as something is owed."""

    def __init__(self, engine: Engine) -> None:
        self._log = LogReader(engine.folder)
        self._event_store = engine.event_store
        self._changed = asyncio.Event()
        self._changed.set()
        self._unsubscribe = engine.event_store.subscribe(None, self._changed.set)
        self._task = asyncio.create_task(self._run())

    async def close(self) -> None:
        """Stop, and end the helper if one is at work."""
        self._unsubscribe()
        self._task.cancel()
        await asyncio.wait([self._task])

    async def _run(self) -> None:
        rest = _LOOK_S
        while await self._changed.wait():
            await asyncio.sleep(rest)
            self._changed.clear()
            rest = _QUIET_S  # After a failure, such as a full disk.
            with suppress(OzError, OSError):
                rest = _LOOK_S if await self._file_what_is_due() else rest

    async def _file_what_is_due(self) -> bool:
        """Return False if there was work, and none of it succeeded."""
        writer = self._event_store.writer
        async with writer.folders:
            running = {session.id for session in self._event_store.state.loaded() if session.status == "open"}
            due = await asyncio.to_thread(self._due, microseconds(self._event_store.now()), running)
            if due.look_again:
                self._changed.set()
            if not due.to_file:
                return True
            (await writer.drained()).flush()
            rows = await in_helper_process(
                file_beside_engine, self._log.folder, due.to_file, due.to_derive, _DERIVING_S
            )
            for at in range(0, len(rows), _AT_ONCE):
                (await writer.drained()).mark_filed(rows[at : at + _AT_ONCE])
                await asyncio.sleep(0.01)  # Live sessions get their turn.
        return bool(rows)

    def _due(self, now: int, running: set[str]) -> _Due:
        backlog, owed = self._log.backlog(), owed_filing(self._log)
        times = {name: backlog[name].time if name in backlog else head.filed.time for name, head in owed.items()}
        quiet = {name for name, time in times.items() if now - time >= (_QUIET_S if name in running else _LOOK_S) * 1e6}
        sizes = {name: head.filed.content_bytes + head.filed.events_bytes for name, head in owed.items()}
        for name in sizes.keys() & backlog.keys():
            sizes[name] += backlog[name].size
        if sum(unfiled.size for unfiled in backlog.values()) >= _FULL_INBOX:
            return _Due(list(owed.values()), quiet, look_again=True)
        worth_it = sum(sizes[name] for name in quiet) >= _WORTH_DERIVING
        to_file = [owed[name] for name in quiet] if worth_it else []
        return _Due(to_file, quiet, look_again=sum(sizes.values()) >= _WORTH_DERIVING)
