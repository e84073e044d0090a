"""File operations inside the place. A link that an agent plants can lead only where it could go anyway."""

from __future__ import annotations

import base64
import os
import shutil
import stat
from contextlib import suppress
from pathlib import Path

PIECE = 2**20


def write(path: str, text: str, executable: bool) -> None:
    temporary = _beside(Path(path))
    descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o700 if executable else 0o600)
    with os.fdopen(descriptor, "wb") as file:
        file.write(text.encode())
    temporary.replace(path)


def symlink(path: str, target: str) -> None:
    temporary = _beside(Path(path))
    temporary.symlink_to(target)
    temporary.replace(path)


def make_folder(path: str) -> None:
    Path(path).mkdir(mode=0o700, parents=True, exist_ok=True)


def read(path: str, offset: int) -> str:
    try:
        # Opening a named pipe would otherwise wait for ever.
        with os.fdopen(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
            if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
                return ""
            file.seek(offset)
            return base64.b64encode(file.read(PIECE)).decode()
    except OSError:
        return ""


def glob(folder: str, pattern: str) -> list[str]:
    return sorted(map(str, Path(folder).glob(pattern)))


def remove(folder: str, pattern: str) -> None:
    for path in glob(folder, pattern):
        with suppress(FileNotFoundError):
            Path(path).unlink()


def resolve(paths: list[str]) -> list[tuple[str, bool]]:
    return [(os.path.realpath(path), os.path.lexists(path)) for path in paths]


def which(program: str) -> str | None:
    """Return a program's path, or None. It also looks in ~/.local/bin, which is not on the PATH that sshd gives."""
    return shutil.which(program) or shutil.which(program, path=str(Path.home() / ".local" / "bin"))


def _beside(path: Path) -> Path:
    make_folder(str(path.parent))
    return path.with_name("." + os.urandom(8).hex())
