"""Reads the files that `ui` and `avatar` name, and again when one is saved."""

import asyncio
import base64
from contextlib import suppress
from functools import partial
from pathlib import Path

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import Body, PendingEvent
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.engine.named_files import FileRequest, LoadedFiles
from oz_jupyter.engine.service import Service
from oz_jupyter.engine.session_context import SessionContext
from oz_jupyter.engine.session_service import SessionService
from oz_jupyter.features.custom_ui.feature import InterfaceLoaded, InterfaceState, UiSettings
from oz_jupyter.files.paths import path_in
from oz_jupyter.files.text import read_text

_LARGEST = {"ui": 2_000_000, "avatar": 500_000}
_IMAGES = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".webp": "webp", ".svg": "svg+xml"}
_LOOK_S = 0.3


class UiService(Service):
    """Reads a session's interface when its settings name one."""

    async def load(self, request: FileRequest) -> LoadedFiles | None:
        if not request.names("ui", "avatar"):
            return None
        settings = UiSettings.of(request.after)
        return LoadedFiles([settings.ui, settings.avatar_file], partial(_if_new, _read(self.engine.folder, settings)))

    def attach(self, context: SessionContext) -> SessionService:
        return UiWatcher(context)


class UiWatcher(SessionService):
    """Watches the module's file for as long as a participant is connected."""

    def __init__(self, context: SessionContext) -> None:
        self._context = context
        self._task: asyncio.Task[None] | None = None

    def notice(self) -> None:
        context = self._context
        wanted = UiSettings.of(context.session.settings).ui and context.present and not context.closing
        if wanted and not self._task:
            self._task = asyncio.create_task(self._watch())
        elif self._task and not wanted:
            self._task.cancel()
            self._task = None

    async def close(self) -> None:
        self.notice()

    async def _watch(self) -> None:
        """A file is read once it has stood still, since an editor empties it before it writes."""
        last, read = None, None
        while True:
            settings = UiSettings.of(self._context.session.settings)
            with suppress(OSError, OzError):  # The participant keeps what they have.
                found = _path(self._context.study, "ui", settings.ui or "").stat()
                stamp = (settings.ui, found.st_mtime_ns, found.st_size)
                if stamp == last != read and found.st_size:
                    await self._reload(settings)
                    read = stamp
                last = stamp
            await asyncio.sleep(_LOOK_S)

    async def _reload(self, settings: UiSettings) -> None:
        context, session = self._context, self._context.session
        loaded = await asyncio.to_thread(_read, context.study, settings)

        def rule() -> list[PendingEvent]:
            bodies = _if_new(loaded, session) if session.settings is settings else []
            return [PendingEvent(body, actor="owner") for body in bodies]

        await context.record(rule)
        await context.note_files(settings.ui, settings.avatar_file)


def _read(study: Path, settings: UiSettings) -> InterfaceLoaded:
    try:
        source = read_text(_path(study, "ui", settings.ui)) if settings.ui else None
        avatar = _image(_path(study, "avatar", settings.avatar_file)) if settings.avatar_file else None
    except OSError as error:
        raise OzError(f"Cannot read {error.filename}: {error.strerror}. Paths start from the study's folder.") from None
    return InterfaceLoaded(source=source, avatar=avatar)


def _if_new(loaded: InterfaceLoaded, session: SessionState | None) -> list[Body]:
    before = InterfaceState.of(session) if session else InterfaceState()
    return [] if (before.source, before.avatar) == (loaded.source, loaded.avatar) else [loaded]


def _path(study: Path, key: str, written: str) -> Path:
    path = path_in(study, written)
    size = path.stat().st_size
    if size > _LARGEST[key]:
        raise OzError(f"{path} is too large for {key}, whose limit is {_LARGEST[key] // 1000:,} kB.")
    if key == "ui" and path.suffix.lower() not in (".js", ".mjs"):
        raise OzError(f"ui is a JavaScript module, whose name ends in .js, and {path} is not.")
    return path


def _image(path: Path) -> str:
    if path.suffix.lower() not in _IMAGES:
        raise OzError(f"An avatar's file ends in one of {', '.join(_IMAGES)}, and {path} does not.")
    return f"data:image/{_IMAGES[path.suffix.lower()]};base64,{base64.b64encode(path.read_bytes()).decode()}"
