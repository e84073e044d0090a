"""Hashes of files and folders, by which a changed one is noticed."""

import hashlib
import os
from functools import lru_cache
from pathlib import Path

from oz_jupyter.core.errors import OzError
from oz_jupyter.files.paths import path_in

_INCIDENTAL = {".git", "__pycache__", ".ipynb_checkpoints", ".pytest_cache", ".DS_Store", "Thumbs.db"}
"""What changes when somebody only opens or runs a folder's files."""


def version_of(study: Path, name: str) -> str | None:
    """Return a hash of the file or folder that a setting names, or None if it cannot be read. Blocks."""
    try:
        path = path_in(study, name).resolve()
        if path.is_file():
            return file_digest(path)
        return _folder_digest(path) if path.is_dir() and not study.is_relative_to(path) else None
    except (OSError, OzError, RuntimeError, ValueError):  # Whatever reads it for use will name the cause.
        return None


def file_digest(path: Path) -> str:
    """Return a file's SHA-256. The design is read for each new session, so only a changed file is hashed again."""
    found = path.stat()
    return _digest(path, (found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns))


def _folder_digest(folder: Path) -> str:
    listing = []
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name not in _INCIDENTAL]
        paths = (Path(parent, name) for name in files if name not in _INCIDENTAL)
        listing += [(path.relative_to(folder).as_posix(), file_digest(path)) for path in paths if path.is_file()]
    return hashlib.sha256(ascii(sorted(listing)).encode()).hexdigest()


@lru_cache(maxsize=65_536)
def _digest(path: Path, stamp: tuple[int, ...]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
