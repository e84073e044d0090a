"""Reads the files that `ui` and `avatar` name, and again when one is saved."""

import asyncio
import base64
from contextlib import suppress
from pathlib import Path

from oz_jupyter.engine.file_versions import note_files
from oz_jupyter.engine.wings import Wings
from oz_jupyter.files.paths import path_in
from oz_jupyter.files.text import read_text
from oz_jupyter.model.errors import OzError
from oz_jupyter.model.events import Fact, InterfaceLoaded
from oz_jupyter.model.settings.assistant import Settings
from oz_jupyter.model.state.session import SessionState

_LARGEST = {"ui": 2_000_000, "avatar": 500_000}
_IMAGES = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".webp": "webp", ".svg": "svg+xml"}
_LOOK_S = 0.3


def read_interface(study: Path, settings: Settings) -> InterfaceLoaded:
    """Blocks."""
    try:
        source = read_text(_path(study, "ui", settings.ui)) if settings.ui else None
        avatar = _image(_path(study, "avatar", settings.avatar or "")) if settings.avatar_is_file else None
    except OSError as error:
        raise OzError(f"Cannot read {error.filename}: {error.strerror}. Paths start from the study's folder.") from None
    return InterfaceLoaded(source=source, avatar=avatar)


def if_new(session: SessionState | None, loaded: InterfaceLoaded) -> list[Fact]:
    known = (session.interface.source, session.interface.avatar) if session else (None, None)
    return [] if known == (loaded.source, loaded.avatar) else [Fact(loaded, actor="owner")]


async def follow_ui(wings: Wings) -> None:
    """Until it is cancelled. A file is read once it has stood still, since an editor empties it before it writes."""
    session, last, read = wings.session, None, None
    while True:
        settings = session.settings
        with suppress(OSError, OzError):  # The participant keeps what they have.
            found = _path(wings.study, "ui", settings.ui or "").stat()
            stamp = (settings.ui, found.st_mtime_ns, found.st_size)
            if stamp == last != read and found.st_size:
                loaded, read = await asyncio.to_thread(read_interface, wings.study, settings), stamp
                await wings.record(lambda: if_new(session, loaded) if session.settings is settings else [])  # noqa: B023
                await note_files(wings, settings.ui, settings.avatar if settings.avatar_is_file else None)
            last = stamp
        await asyncio.sleep(_LOOK_S)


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
