"""Finds what the participant has changed in a project's folder."""

import time
from dataclasses import dataclass, field
from pathlib import Path

from oz_jupyter.core.errors import OzError
from oz_jupyter.features.project.contents import version_of
from oz_jupyter.features.project.limits import (
    LARGEST_FILE,
    LARGEST_PROJECT,
    check_path,
    check_size,
    check_totals,
    clashes,
)
from oz_jupyter.features.project.notebooks import as_edit
from oz_jupyter.files.versions import file_digest
from oz_jupyter.server.folder.disk import Found, Stamp, list_folder, read_file
from oz_jupyter.server.folder.record import RecordStore

Versions = dict[str, str | None]
_COARSEST_CLOCK_S = 2
"""A file that was written so recently can change again and keep its stamp."""
_UPLOAD_PIECE, _UPLOAD_PAUSE_S = 2**20, 60
"""JupyterLab uploads in pieces, so a new file of just this size is probably the start of a larger one."""


@dataclass
class FolderChanges:
    """How a folder differs from its record."""

    found: Found
    contents: dict[str, bytes] = field(default_factory=dict)
    missing: set[str] = field(default_factory=set)
    problems: dict[str, str] = field(default_factory=dict)
    too_large: set[str] = field(default_factory=set)


class EditFinder:
    """Compares a folder with its record. It reads only the files whose stamps have changed."""

    def __init__(self, root: Path, store: RecordStore) -> None:
        self._root, self._store = root, store
        self._unchanged: dict[str, tuple[Stamp, str | None]] = {}
        self._digests: dict[str, tuple[Stamp, str]] = {}

    def read(self, path: str, base: str | None) -> bytes | None:
        """Return a file as the project would have it."""
        notebook = path.endswith(".ipynb")
        content = read_file(self._root, path, LARGEST_PROJECT if notebook else LARGEST_FILE)
        return as_edit(content, self._store.content(base)) if notebook and content else content

    def find(self, bases: Versions, only: dict[str, str] | None) -> FolderChanges:
        """Return the changes that the project can take. With `only`, other new files count if they are Python."""
        found = list_folder(self._root, {*bases, *(only or ())})

        def wanted(path: str) -> bool:
            return only is None or path in bases or path in only or path.endswith(".py")

        found.files = {path: stamp for path, stamp in found.files.items() if wanted(path)}
        changes = FolderChanges(found, problems={path: why for path, why in found.unusable.items() if wanted(path)})
        changes.missing = {path for path in bases.keys() - found.files.keys() if bases[path] and not found.hides(path)}
        sizes = {path: min(stamp.size, LARGEST_FILE) for path, stamp in found.files.items() if path in bases}
        count, size = len(sizes), sum(sizes.values())
        for path, stamp in found.files.items():
            if self._unchanged.get(path) == (stamp, bases.get(path)):
                continue
            if stamp.size == _UPLOAD_PIECE and time.time() - stamp.changed_ns / 1e9 < _UPLOAD_PAUSE_S:
                continue
            try:
                if only and path in only and path not in bases and self._digest(path, stamp) == only[path]:
                    continue
                check_path(path)
                check_size(path, 0 if path.endswith(".ipynb") and stamp.size <= LARGEST_PROJECT else stamp.size)
                if path not in bases:
                    _check_room(path, count + 1, size + min(stamp.size, LARGEST_FILE))
                if (content := self.read(path, bases.get(path))) is None:
                    continue
                check_size(path, len(content))
            except (OzError, OSError) as error:
                changes.problems[path] = str(error) if isinstance(error, OzError) else f"{path} cannot be read."
                if stamp.size > LARGEST_FILE and (path in bases or path in (only or ())):
                    changes.too_large.add(path)
                continue
            if path not in bases:
                count, size = count + 1, size + len(content)
            if version_of(content) != bases.get(path):
                changes.contents[path] = content
            elif time.time() - stamp.changed_ns / 1e9 > _COARSEST_CLOCK_S:
                self._unchanged[path] = (stamp, bases[path])
        for path, other in clashes(sizes, (path for path in changes.contents if path not in bases)).items():
            changes.problems[path] = f"{path} and {other} are one name on some computers. Rename one."
            del changes.contents[path]
        return changes

    def _digest(self, path: str, stamp: Stamp) -> str:
        known, digest = self._digests.get(path, (None, ""))
        if known != stamp:
            digest = file_digest(self._root / path)
            if time.time() - stamp.changed_ns / 1e9 > _COARSEST_CLOCK_S:
                self._digests[path] = (stamp, digest)
        return digest


def _check_room(path: str, count: int, size: int) -> None:
    try:
        check_totals(count, size)
    except OzError as error:
        raise OzError(f"{path}: {error}") from None
