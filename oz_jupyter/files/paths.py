"""Names the log's files, and turns a path that a user wrote into a `Path` or a clear error."""

import os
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
