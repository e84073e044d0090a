"""Runs studies on a thread of its own. The Jupyter extension, `oz serve` and a plain script each start one."""

import asyncio
import gc
import logging
import secrets
import threading
from collections.abc import Coroutine
from pathlib import Path
from typing import TypeVar

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.seats import NOT_RUNNING, UNAVAILABLE, Seat
from oz_jupyter.files.home import StudyHome
from oz_jupyter.files.paths import LOG_FILE
from oz_jupyter.files.registry import Control, read_record
from oz_jupyter.log.store import TakenError
from oz_jupyter.server.addresses import OwnersPort
from oz_jupyter.server.limits import allow_enough_files
from oz_jupyter.server.listener import Listener
from oz_jupyter.server.protocol import Hello
from oz_jupyter.server.socket import DeniedError, SeatSocket, ServedWithSockets
from oz_jupyter.server.study import ServedStudy

T = TypeVar("T")
_log = logging.getLogger(__name__)


class Host:
    """With its own event loop, nothing else in the process can stall a turn, not even saving a large notebook."""

    def __init__(self, name: str, port: OwnersPort | None = None, jupyter_root: Path | None = None) -> None:
        """`jupyter_root` is the root folder of the Jupyter server that this host runs in, if any."""
        self._jupyter_root = jupyter_root
        allow_enough_files()
        port = port or OwnersPort()
        self.name = name
        self.control = Control.model_validate(port.control)
        self.studies: dict[str, ServedStudy] = {}
        self._opening = asyncio.Lock()
        self._stopping = threading.Lock()
        self._stopped = False
        self._loop = asyncio.SelectorEventLoop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="oz-host", daemon=True)
        self._thread.start()
        self._listener = self.call(self._listen(port))

    def call(self, coroutine: Coroutine[None, None, T]) -> T:
        """Run something on the host's loop, from any other thread."""
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    async def open(self, folder: Path, port: int | None = None) -> ServedStudy:
        key = StudyHome.of(folder).key
        async with self._opening:
            if self._stopped:
                raise DeniedError(NOT_RUNNING, retry=True)
            for other, study in list(self.studies.items()):
                # Its folder was deleted to start again, or renamed to this one, whose lock it still holds.
                if not study.engine.in_place() and (other == key or study.engine.is_in(folder)):
                    await self.studies.pop(other).close()
            if key not in self.studies:
                self.studies[key] = await ServedStudy.open(folder, self.name, self.control, port, self._jupyter_root)
                if len(self.studies) == 1:
                    gc.freeze()  # Or each full collection goes through all that is imported, and stalls every session.
            return self.studies[key]

    async def reopen(self) -> None:
        """Open the live studies that a host of this name ran last, so that their links work again."""
        for record in filter(None, map(read_record, StudyHome.all())):
            if record.host == self.name and record.live and (record.folder / LOG_FILE).exists():
                try:
                    study = await self.open(record.folder)
                except OzError as error:
                    _log.warning("Could not reopen a study. %s", error)
                except Exception:  # One damaged study must not keep the others' links dead.
                    _log.exception("Could not reopen the study in %s.", record.folder)
                else:
                    if study.sharing.on:
                        _log.warning("The study in %s is still shared at %s", record.folder, study.address)

    async def listing(self) -> list[dict[str, object]]:
        """Its studies, each with its open sessions."""
        return [
            {
                "study": key,
                "name": study.engine.folder.name,
                "sessions": [
                    session.id for session in study.engine.state.sessions.values() if session.status == "open"
                ],
            }
            for key, study in self.studies.items()
        ]

    def stop(self) -> None:
        with self._stopping:  # Jupyter stops its extensions once for each signal, and `make` passes a second one on.
            if self._loop.is_closed():
                return
            try:
                self.call(self._close())
            finally:
                self._loop.call_soon_threadsafe(self._loop.stop)
                self._thread.join()
                self._loop.close()
                gc.unfreeze()

    async def _listen(self, port: OwnersPort) -> Listener:
        return Listener([("/socket", OwnerSocket, {"host": self})], port.socket)

    async def _close(self) -> None:
        async with self._opening:
            self._stopped = True
            await self._listener.close()
            await asyncio.gather(*(study.close() for study in self.studies.values()))
            self.studies.clear()
        leftovers = asyncio.all_tasks() - {asyncio.current_task()}
        for task in leftovers:
            task.cancel()
        await asyncio.gather(*leftovers, return_exceptions=True)


class OwnerSocket(SeatSocket):
    """On a loopback port that is never shared, for the Python client and for panels behind the Jupyter login."""

    def initialize(self, host: Host) -> None:
        self._host = host

    async def admit(self, hello: Hello) -> tuple[ServedWithSockets, Seat]:
        if not secrets.compare_digest(hello.seat.encode(), self._host.control.key.encode()):
            raise DeniedError(UNAVAILABLE, retry=True)
        try:
            study = await self._host.open(Path(hello.open)) if hello.open else self._host.studies.get(hello.study or "")
        except TakenError as error:
            raise DeniedError(str(error), retry=True) from None
        if study is None:
            raise DeniedError(NOT_RUNNING, retry=True)
        known = hello.session in study.engine.state.sessions
        if not known and (hello.session is not None or hello.role == "participant"):
            raise DeniedError("This conversation no longer exists. Run the notebook's cells again.")
        return study, Seat(role=hello.role, session=hello.session)
