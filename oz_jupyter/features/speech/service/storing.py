"""Puts audio or video in a session's folder, before the event that names it."""

import asyncio

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.seats import UNAVAILABLE
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.engine.service import EngineApi
from oz_jupyter.log.session_files import SessionFiles
from oz_jupyter.log.store import WriteError


async def store(engine: EngineApi, session: SessionState, content: bytes) -> str:
    """Return the content's hash once it is on the disk. Nothing is written after a withdrawal."""

    async def under_lock() -> str:
        async with engine.event_store.writer.folders:
            if session.status == "withdrawn":
                raise OzError(UNAVAILABLE)
            try:
                return await asyncio.to_thread(SessionFiles(engine.folder, session.id).put, content)
            except OSError as error:
                raise WriteError(f"A recording could not be stored: {error.strerror}. Free some disk space.") from None

    # A socket that closes must not give up the lock while the thread still writes.
    return await asyncio.shield(under_lock())
