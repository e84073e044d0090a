"""`OZ_HOME`: where everything secret or machine-bound is kept, away from folders that people zip and commit."""

import getpass
import hashlib
import os
import secrets
import tempfile
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_data_path

from oz_jupyter.files.atomic import atomic_write
from oz_jupyter.model.errors import OzError

JUPYTER_LINK = "OZ_JUPYTER_LINK"
"""The variable through which a kernel finds the file that says how to reach its Jupyter server's host."""


def oz_home() -> Path:
    chosen = os.environ.get("OZ_HOME")
    return Path(chosen).expanduser().resolve() if chosen else user_data_path("oz-jupyter", appauthor=False)


def private_folder(path: Path) -> Path:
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


def digest(text: str) -> str:
    """Stands for a path or an id where a file name or a tmux target is needed."""
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:16]


@dataclass(frozen=True)
class StudyHome:
    """One study's corner of `OZ_HOME`. It goes by the folder's real path, so a copy of the folder has none of it."""

    path: Path

    @classmethod
    def of(cls, folder: Path) -> "StudyHome":
        return cls.keyed(digest(str(folder.resolve())))

    @classmethod
    def keyed(cls, key: str) -> "StudyHome":
        return cls(oz_home() / "studies" / key)

    @classmethod
    def all(cls) -> list["StudyHome"]:
        return [cls(path) for path in sorted(oz_home().glob("studies/*")) if path.is_dir()]

    @property
    def key(self) -> str:
        return self.path.name

    @property
    def record(self) -> Path:
        return self.path / "record.json"

    @property
    def heartbeat(self) -> Path:
        return self.path / "heartbeat"

    def secret(self) -> bytes:
        """Return a random key that stays the same for this study, and that no copy of its folder has."""
        if not (path := self.path / "secret").exists():
            write_private(path, secrets.token_hex(32))
        return path.read_bytes()

    def agent_name(self, session: str, post: str = "backend") -> str:
        return f"{'agent' if post == 'backend' else digest(post)[:5]}-{digest(session)}"

    def agents(self, session: str) -> Path:
        """Holds every workspace and transcript of one session."""
        return self.path / "agents" / digest(session)

    @property
    def materials(self) -> Path:
        return self.path / "materials"

    def sockets(self) -> Path:
        """Not under `OZ_HOME`, since a socket's whole path is limited to about 100 bytes."""
        posix = hasattr(os, "getuid")
        parent = Path("/tmp", f"oz-{os.getuid()}") if posix else Path(tempfile.gettempdir(), f"oz-{getpass.getuser()}")
        found = private_folder(parent).lstat()
        if posix and (found.st_uid != os.getuid() or found.st_mode & 0o077):
            raise OzError(f"{parent} is not private to you, so Oz will not keep its sockets there. Remove it.")
        return private_folder(parent / digest(str(self.path)))
