"""Lists, reads and writes the files in a project's folder. No link is followed."""

import os
import secrets
import stat
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from oz_jupyter.core.errors import OzError
from oz_jupyter.features.project.ignoring import IGNORE_FILE, IgnoreRules
from oz_jupyter.features.project.limits import LARGEST_FILE, MOST_FILES, folders_of

_MOST_LISTED = 4 * MOST_FILES


class Stamp(NamedTuple):
    """Changes whenever a file does."""

    size: int
    modified_ns: int
    changed_ns: int
    inode: int


@dataclass
class Found:
    """What a folder holds."""

    files: dict[str, Stamp] = field(default_factory=dict)
    unusable: dict[str, str] = field(default_factory=dict)
    """Why each link, or folder that cannot be listed, is left out."""

    def note(self, path: str, status: os.stat_result) -> None:
        """Take in something that is not a folder."""
        if stat.S_ISREG(status.st_mode):
            self.files[path] = Stamp(status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)
        else:
            self.unusable[path] = f"{path} is a link or a device, and a project has only plain files."

    def hides(self, path: str) -> bool:
        """Return whether it is unknown what has become of a file."""
        return any(place in self.unusable for place in (*folders_of(path), path))


def list_folder(root: Path, tracked: Collection[str]) -> Found:
    """Return the files that are tracked or not ignored."""
    found, ignore_files, folders = Found(), dict[str, bytes](), [""]
    while folders and len(found.files) < _MOST_LISTED:
        folder = folders.pop()
        with suppress(OSError, OzError):
            if content := read_file(root, folder + IGNORE_FILE, LARGEST_FILE):
                ignore_files[folder + IGNORE_FILE] = content
        rules = IgnoreRules(ignore_files)
        try:
            for entry in list(os.scandir(root / folder)):
                path = folder + entry.name
                if entry.is_dir(follow_symlinks=False):
                    folders += [] if rules.matches(f"{path}/") else [f"{path}/"]
                elif path in tracked or not rules.matches(path):
                    with suppress(FileNotFoundError):
                        found.note(path, entry.stat(follow_symlinks=False))
        except FileNotFoundError:
            continue
        except OSError as error:
            found.unusable[folder.rstrip("/")] = f"{folder or root.name} cannot be read: {error.strerror}."
    for path in (path for path in tracked if path not in found.files and not found.hides(path)):
        try:
            if not stat.S_ISDIR((status := _inside(root, path).lstat()).st_mode):
                found.note(path, status)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except (OSError, OzError):
            found.unusable[path] = f"{path} cannot be read."
    return found


def read_file(root: Path, path: str, most: int) -> bytes | None:
    """Return a plain file's bytes, or None if there is none. Of a larger one, it returns one more than `most`."""
    file = _inside(root, path)
    if not os.path.lexists(file) or file.is_dir():
        return None
    if not file.is_file():
        raise OzError(f"{path} is not a plain file.")
    with file.open("rb") as opened:
        return opened.read(min(most, file.stat().st_size) + 1)


def write_file(root: Path, path: str, content: bytes | None) -> None:
    """Replace a file in one step, or with None delete it and the folders that this empties."""
    file = _inside(root, path)
    if content is None:
        file.unlink(missing_ok=True)
        with suppress(OSError):
            for folder in reversed(list(folders_of(path))):
                (root / folder).rmdir()
        return
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".~{secrets.token_hex(8)}")
    try:
        draft.write_bytes(content)
        mode = (file if file.exists() else draft).stat().st_mode
        draft.chmod(stat.S_IMODE(mode) | (0o100 if content.startswith(b"#!") else 0))
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def _inside(root: Path, path: str) -> Path:
    for place in ("", *folders_of(path), path):
        if (root / place).is_symlink():
            raise OzError(f"{place or root.name} is a link, and a project has only plain files.")
    return root / path
