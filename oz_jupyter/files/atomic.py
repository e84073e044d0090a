"""Writes a file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4


@contextmanager
def atomic_write(path: Path, *, private: bool = False, temporary_name: str | None = None) -> Iterator[Path]:
    """Yield a temporary file to write, which is flushed to the disk and then replaces `path`.

    Only this user can read a `private` file. With a fixed `temporary_name`, the next write removes what a crash left.
    """
    temporary = path.with_name(temporary_name or f".{uuid4().hex[:12]}.partial")
    temporary.touch(0o600 if private else 0o666)
    try:
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
