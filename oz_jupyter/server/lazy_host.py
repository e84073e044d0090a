"""A host that starts when it is first needed, so that Jupyter's own start does not wait for the engine."""

import asyncio
import json
import logging
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from tornado.ioloop import IOLoop

from oz_jupyter.files.home import StudyHome
from oz_jupyter.server.addresses import OwnersPort

if TYPE_CHECKING:
    from oz_jupyter.server.host import Host

_log = logging.getLogger(__name__)


class LazyHost:
    """A host that starts on first use."""

    def __init__(self, root: Path) -> None:
        self.port = OwnersPort()
        self.host: Host | None = None
        self._root = root
        self._name = f"JupyterLab in {root}"
        self._starting: asyncio.Task[None] | None = None
        IOLoop.current().add_handler(self.port.socket, lambda *_: self._wake(), IOLoop.READ)
        if any(map(self._was_running, StudyHome.all())):
            self._wake()

    async def stop(self) -> None:
        if self._starting:
            await self._starting
        else:
            IOLoop.current().remove_handler(self.port.socket)
        if self.host:
            await asyncio.to_thread(self.host.stop)
        self.port.socket.close()

    def _was_running(self, home: StudyHome) -> bool:
        """Read without `files/registry.py`, whose imports are much of what this saves."""
        with suppress(OSError, ValueError, LookupError, TypeError):
            record = json.loads(home.record.read_bytes())
            return bool(record["host"] == self._name and record["live"])
        return False

    def _wake(self) -> None:
        IOLoop.current().remove_handler(self.port.socket)
        self._starting = asyncio.create_task(asyncio.to_thread(self._start))

    def _start(self) -> None:
        try:
            from oz_jupyter.server.host import Host

            self.host = Host(self._name, self.port, self._root)
        except Exception:  # With the port closed, a kernel runs its study itself, and is shown the error there.
            _log.exception("Oz could not start in this server.")
            self.port.socket.close()
        else:
            self.host.call(self.host.reopen())
