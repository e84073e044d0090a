"""Binary content in a session's folder, such as attachments: each stored once, under its SHA-256."""

import hashlib
import re
from pathlib import Path

from oz_jupyter.core.errors import OzError
from oz_jupyter.files.atomic import atomic_write
from oz_jupyter.log.session_folder import FILES, SessionFolder, unfiled


class SessionFiles:
    """One session's files. Each call blocks. A file is on the disk before any event names it."""

    def __init__(self, study: Path, session: str) -> None:
        self._folder = SessionFolder(study, unfiled(session))
        self._files = self._folder.path / FILES

    def put(self, content: bytes) -> str:
        """Store a content, wait for the disk, and return its hash. Raises `OSError`.

        While an engine runs, hold its writer's `folders` lock, so that nothing is written after an erasure.
        """
        if not (path := self._files / hashlib.sha256(content).hexdigest()).exists():
            self._folder.make()
            self._files.mkdir(exist_ok=True)
            with atomic_write(path) as temporary:
                temporary.write_bytes(content)
            self._folder.sync()
        return path.name

    def read(self, sha256: str) -> bytes:
        """Return a whole content, or raise `OzError` if it is gone or damaged."""
        if hashlib.sha256(content := self.piece(sha256, 0, -1)).hexdigest() != sha256:
            raise OzError("That file is damaged.")
        return content

    def piece(self, sha256: str, offset: int, length: int) -> bytes:
        """Return some of a content, or raise `OzError` if it is gone."""
        try:
            if not re.fullmatch("[0-9a-f]{64}", sha256):  # A log may come from anybody.
                raise FileNotFoundError
            with (self._files / sha256).open("rb") as file:
                file.seek(offset)
                return file.read(length)
        except OSError:
            raise OzError("That file is no longer there.") from None
