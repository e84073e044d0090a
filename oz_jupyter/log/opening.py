"""Opens a log for writing on any kind of disk."""

import os
import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path

from oz_jupyter.core.errors import OzError

_LONGEST_PATH = 500
"""SQLite's 512 bytes, less what it adds to name a journal."""


def refuse_long(path: Path) -> None:
    if (length := len(os.fsencode(path))) > _LONGEST_PATH:
        raise OzError(
            f"The path of {path} has {length} bytes, and a log's may have {_LONGEST_PATH}. "
            "Choose a folder that is less deep, or has a shorter name."
        )


def refuse_read_only(path: Path) -> None:
    """Raise if the log is read-only. SQLite would open it, and fail at the first message."""
    if not all(os.access(part, os.W_OK) for part in (path.parent, path) if part.exists()):
        raise PermissionError(0, "it is read-only")


def connect(path: Path) -> tuple[sqlite3.Connection, bool]:
    """Return a connection, and whether it has a write-ahead journal, which some network disks cannot support."""
    with ExitStack() as failed:
        db = failed.enter_context(closing(_connect(path)))
        try:
            (mode,) = db.execute("PRAGMA journal_mode = WAL").fetchone()
            db.execute("SELECT count(*) FROM sqlite_master").fetchall()  # Where such a disk fails.
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname.startswith("SQLITE_BUSY"):  # A reader has it, in the plain journal.
                mode = "delete"
            else:
                return _without_shared_memory(db, path), False
        failed.pop_all()
        return db, mode == "wal"


def _without_shared_memory(failed: sqlite3.Connection, path: Path) -> sqlite3.Connection:
    failed.close()
    with closing(_connect(path)) as alone:
        alone.execute("PRAGMA locking_mode = EXCLUSIVE")
        alone.execute("PRAGMA journal_mode = DELETE")
    return _connect(path)


def _connect(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(path, isolation_level=None, check_same_thread=False)
