"""`OZ_HOME`: where everything secret or machine-bound is kept, away from folders that people zip and commit."""

import getpass
import hashlib
import os
import secrets
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from platformdirs import user_data_path
from pydantic import BaseModel

from oz_jupyter.core.errors import OzError
from oz_jupyter.files.atomic import atomic_write

M = TypeVar("M", bound=BaseModel)
JUPYTER_LINK = "OZ_JUPYTER_LINK"
"""The variable through which a kernel finds the file that says how to reach its Jupyter server's host."""


def oz_home() -> Path:
    """Return the path of `OZ_HOME`."""
    chosen = os.environ.get("OZ_HOME")
    return Path(chosen).expanduser().resolve() if chosen else user_data_path("oz-jupyter", appauthor=False)


def private_folder(path: Path) -> Path:
    """Make a folder that only this user can open, unless it exists, and return it."""
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise OzError(f"Cannot make {path}: {error.strerror}. Set OZ_HOME to a folder that you can write.") from None
    return path


def write_private(path: Path, content: str | bytes) -> None:
    """Replace a file in one step, readable by this user alone. Text is written as UTF-8."""
    private_folder(path.parent)
    with atomic_write(path, private=True) as temporary:
        temporary.write_bytes(content.encode() if isinstance(content, str) else content)


def read_json(model: type[M], path: Path) -> M | None:
    """Return what Oz saved in a file, or None if that is missing or torn."""
    try:
        return model.model_validate_json(path.read_bytes())
    except (OSError, ValueError):
        return None


def digest(text: str) -> str:
    """Return a short hash of a path or an id, for use as a file name or a tmux target."""
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:16]


@dataclass(frozen=True)
class StudyHome:
    """One study's folder in `OZ_HOME`. It is named after the study's real path, so a copy of the study gets another."""

    path: Path

    @classmethod
    def of(cls, folder: Path) -> "StudyHome":
        """Return the home of the study in this folder."""
        return cls.keyed(digest(str(folder.resolve())))

    @classmethod
    def keyed(cls, key: str) -> "StudyHome":
        """Return the home that has this `key`."""
        return cls(oz_home() / "studies" / key)

    @classmethod
    def all(cls) -> list["StudyHome"]:
        """Return the home of every study."""
        return [cls(path) for path in sorted(oz_home().glob("studies/*")) if path.is_dir()]

    @property
    def key(self) -> str:
        """The name by which widgets and sockets refer to the study."""
        return self.path.name

    @property
    def record(self) -> Path:
        """The file that holds the study's `StudyRecord`."""
        return self.path / "record.json"

    @property
    def heartbeat(self) -> Path:
        """The file in which a running engine notes the time, so that an outage can be measured."""
        return self.path / "heartbeat"

    def secret(self) -> bytes:
        """Return a random key that stays the same for this study, and that no copy of its folder has."""
        if not (path := self.path / "secret").exists():
            write_private(path, secrets.token_hex(32))
        return path.read_bytes()

    def agent_name(self, session: str, post: str = "backend") -> str:
        """Return the tmux name of one of a session's agents."""
        return f"{'agent' if post == 'backend' else digest(post)[:5]}-{digest(session)}"

    def agents(self, session: str) -> Path:
        """Return the folder that holds every workspace and transcript of one session."""
        return self.path / "agents" / digest(session)

    @property
    def materials(self) -> Path:
        """The folder that holds the copies of tasks' files."""
        return self.path / "materials"

    def sockets(self) -> Path:
        """Return a private folder for sockets. It is outside `OZ_HOME`, since a socket's path must be short."""
        posix = hasattr(os, "getuid")
        parent = Path("/tmp", f"oz-{os.getuid()}") if posix else Path(tempfile.gettempdir(), f"oz-{getpass.getuser()}")
        found = private_folder(parent).lstat()
        if posix and (found.st_uid != os.getuid() or found.st_mode & 0o077):
            raise OzError(f"{parent} is not private to you, so Oz will not keep its sockets there. Remove it.")
        return private_folder(parent / digest(str(self.path)))
