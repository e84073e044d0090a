"""A project's server, kept in step with its files."""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress

from oz_jupyter.core.errors import OzError
from oz_jupyter.engine.session_context import SessionContext
from oz_jupyter.features.preview.messages import AppState
from oz_jupyter.features.preview.service.place import AppPlace
from oz_jupyter.features.project.settings import AppServerSettings
from oz_jupyter.runner.supervisor_link import Streams

_LISTEN_S = 60
_LONGEST_OUTPUT = 8000
_TELL_S = 0.2
_ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f]")
_log = logging.getLogger(__name__)


class PreviewServer:
    """One server. It starts when it is first given files, and one task makes it match them from then on."""

    def __init__(self, context: SessionContext, place: AppPlace, settings: AppServerSettings) -> None:
        self.settings = settings
        self.state: AppState = "resting"
        self.loads = 0
        """Goes up whenever its pages are out of date."""
        self.listeners: set[Callable[[], None]] = set()
        self.cookies: dict[str, str] = {}
        """Kept here, since a browser would send them to every page on Oz's host."""
        self.rereads: dict[str, Callable[[], Awaitable[bytes]]] = {}
        """For each file that it has served as it is, the way to ask for that again."""
        self.files: Mapping[str, bytes] = {}
        self._context = context
        self._place = place
        self._written: Mapping[str, bytes] = {}
        self._output = b""
        self._matching: asyncio.Task[None] | None = None
        self._reading: asyncio.Task[None] | None = None
        self._stopping = asyncio.Lock()
        self._owed = self._closed = False

    @property
    def output(self) -> str:
        """The end of what it has printed in this run."""
        text = _ESCAPES.sub("", self._output.decode(errors="replace"))
        return self._context.redactor.text(self._place.shortened(text)).strip()

    def serve(self, files: Mapping[str, bytes], *, restart: bool = False) -> None:
        """Have it serve these files. If they are the same, one that has failed starts only with `restart`."""
        if self._closed or (
            files == self.files and self.state != "resting" and not (restart and self.state == "failed")
        ):
            return
        self.files, self._owed = files, True
        if self.state != "ready":
            self._output = b""
            self._set("starting")
        if self._matching is None or self._matching.done():
            self._matching = asyncio.create_task(self._match())

    async def connect(self) -> Streams:
        """Return a connection to it. Raises `OSError` if it is not listening."""
        return await self._place.connect()

    async def settled(self) -> None:
        """Return once it has the latest files, or has failed."""
        if self._matching:
            await asyncio.wait([self._matching])

    async def rest(self) -> None:
        """End its processes. The files that it has written stay."""
        if matching := self._matching:
            matching.cancel()
        self._matching = None
        self._set("resting")
        async with self._stopping:
            await asyncio.gather(*filter(None, [matching]), return_exceptions=True)
            await self._end_run()
            await self._place.close()

    async def close(self) -> None:
        """End it for good, and delete its copy."""
        self._closed = True
        await self.rest()
        await self._place.delete()
        self.files, self._written, self._output, self.cookies, self.rereads = {}, {}, b"", {}, {}

    async def _match(self) -> None:
        async with self._stopping:
            pass
        while self._owed:
            self._owed = False
            try:
                await self._update(self.files)
            except (OzError, OSError) as error:
                _log.warning("The preview of %s could not be run: %s", self._context.session.id, error)
                self._context.warn(f"The preview's server could not be run: {error}")
                await self._end_run()
                await self._place.close()
                self._output = b""  # The cause names backstage things, and is not the app's.
                self._set("failed")

    async def _update(self, files: Mapping[str, bytes]) -> None:
        if not self._place.is_open and await self._place.open(files):
            self._written = files
        changes = {
            path: files.get(path) for path in {*files, *self._written} if files.get(path) != self._written.get(path)
        }
        await self._place.write(changes)
        self._written = files
        if self.state == "ready" and (not self.settings.restart or await self._serves_already(changes)):
            self.loads += 1
            self._set(self.state)
        else:
            await self._start()

    async def _serves_already(self, changes: Mapping[str, bytes | None]) -> bool:
        """Return whether these are all files that it reads for each request, so that it can keep its memory."""
        try:
            async with asyncio.timeout(2):
                return all([path in self.rereads and await self.rereads[path]() == changes[path] for path in changes])
        except OSError:
            return False

    async def _start(self) -> None:
        await self._end_run()
        self._output, self.rereads = b"", {}
        self._set("starting")
        reader, writer = await self._place.run()
        self._reading = reading = asyncio.create_task(self._read(reader))
        reading.add_done_callback(lambda _: writer.close())
        deadline = asyncio.get_running_loop().time() + _LISTEN_S
        while not reading.done() and not self._owed:
            with suppress(OSError):
                (await self.connect())[1].close()
                self.loads += 1
                self._set("failed" if reading.done() else "ready")
                return
            if asyncio.get_running_loop().time() > deadline:
                await self._end_run()
                self._output += f"\nNothing listened on 127.0.0.1:{self.settings.port} in {_LISTEN_S} seconds.".encode()
                self._set("failed")
                return
            await asyncio.sleep(0.03)

    async def _read(self, reader: asyncio.StreamReader) -> None:
        with suppress(OSError):
            while piece := await reader.read(2**16):
                self._output = (self._output + piece)[-_LONGEST_OUTPUT:]
                if self.state == "starting":
                    self._set("starting")
                # A server that prints without end must not take the engine's time.
                await asyncio.sleep(_TELL_S if len(piece) > _LONGEST_OUTPUT else 0.01)
        if self.state != "resting":
            self._set("failed")

    async def _end_run(self) -> None:
        if reading := self._reading:
            self._reading = None
            reading.cancel()
            await asyncio.wait([reading])

    def _set(self, state: AppState) -> None:
        self.state = state
        for listener in list(self.listeners):
            listener()
