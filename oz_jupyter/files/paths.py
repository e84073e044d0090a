"""Names the log's files, and turns a path that a user wrote into a `Path` or a clear error."""

import os
from collections.abc import Mapping
from os import PathLike
from pathlib import Path

from oz_jupyter.core.errors import OzError

LOG_FILE = "log.sqlite"
SESSIONS_FOLDER = "log.sessions"
"""These two, and the database's journal, are a study's log."""


def path_in(folder: Path, written: str | PathLike[str]) -> Path:
    """Return the path that a user wrote, starting from `folder`. Raises `OzError` if no file can have it."""
    try:
        path = folder / Path(written).expanduser()
        if b"\0" not in os.fsencode(path):
            return path
    except RuntimeError:
        raise OzError(f"Cannot find {str(written)!r}: it starts with ~ and names no user's home.") from None
    except UnicodeEncodeError:
        pass
    raise OzError(f"Cannot use {str(written)!r}: it has a character that no file's name can have.")


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write a project's files into a new folder. A script is made executable."""
    for parent in {name.rpartition("/")[0] for name in files}:
        (folder / parent).mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
        if content.startswith(b"#!"):
            (folder / name).chmod(0o755)
