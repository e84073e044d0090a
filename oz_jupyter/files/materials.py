"""Keeps the files of each task as they were when the design was read, so that a later edit reaches no session."""

import hashlib
from pathlib import Path

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.settings.design import Material
from oz_jupyter.files.home import write_private
from oz_jupyter.files.versions import file_digest

LARGEST = 100_000_000


class Materials:
    """Hashes tasks' files, and stores a copy of each under its hash."""

    def __init__(self, store: Path | None) -> None:
        """With no `store`, files are only measured."""
        self._store = store

    def of_bytes(self, name: str, content: bytes) -> Material:
        material = Material(name=name, digest=hashlib.sha256(content).hexdigest(), size=len(content))
        if self._store and not (kept := self._store / material.digest).exists():
            write_private(kept, content)
        return material

    def of_file(self, name: str, path: Path) -> Material:
        found = path.stat()
        if found.st_size > LARGEST:
            raise OzError(
                f"{path} is over the {LARGEST // 10**6} MB that a task's file may have. Use a smaller sample."
            )
        digest = file_digest(path)
        if self._store and not (self._store / digest).exists():
            return self.of_bytes(name, path.read_bytes())
        return Material(name=name, digest=digest, size=found.st_size)


def read_material(store: Path, material: Material, offset: int = 0, size: int = -1) -> bytes:
    """Return the stored bytes of a task's file, or `size` of them from `offset`."""
    try:
        with (store / material.digest).open("rb") as file:
            file.seek(offset)
            return file.read(size)
    except OSError:
        raise OzError(
            f"Oz no longer has the task's file {material.name} as it was when this session began. "
            "Put that version back in the study's folder, and open the study again."
        ) from None
