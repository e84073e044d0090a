"""Puts a file or a recording in a session's folder, before the event that names it."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.seats import UNAVAILABLE
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.engine.event_store import EventStore
from oz_jupyter.log.session_files import SessionFiles
from oz_jupyter.log.store import WriteError


async def store_files(
    study: Path,
    event_store: EventStore,
    session: SessionState,
    *contents: bytes,
    check: Callable[[], None] | None = None,
) -> list[str]:
    """Return their hashes once they are on the disk. Nothing is written after a withdrawal, or if `check` raises."""

    async def under_lock() -> list[str]:
        async with event_store.writer.folders:
            if check:
                check()
            if session.status == "withdrawn":
                raise OzError(UNAVAILABLE)
            try:
                return await asyncio.to_thread(list, map(SessionFiles(study, session.id).put, contents))
            except OSError as error:
                raise WriteError(f"A file could not be stored: {error.strerror}. Free some disk space.") from None

    # A socket that closes must not give up the lock while the thread still writes.
    return await asyncio.shield(under_lock())
