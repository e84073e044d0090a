"""Lists, reads, writes and restores a workspace. No call follows a link, or opens anything but a plain file."""

from __future__ import annotations

import base64
import hashlib
import os
import shutil
import stat
import threading
import time
from contextlib import suppress
from pathlib import Path

_SETTLED_NS = 2 * 10**9
"""A file that changed more lately than this could change again with the same time on it."""
_ONLY_FILES = os.O_RDONLY | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
_lock = threading.Lock()
"""A call that Oz has given up on still runs to its end."""
_hashes: dict[str, dict[str, tuple[tuple[int, int, int, int], str]]] = {}
_reported: dict[str, dict[str, str]] = {}


def scan(
    root: str, folders: list[str], largest: int, name: str, since: str
) -> tuple[dict[str, str], list[str], list[str] | None]:
    """Return the SHA-256 of each file, or "" for one past `largest`; the paths of all else; and None.

    It enters only the root and `folders`. Any other folder is listed with a slash at its end. If the last scan had the
    `name` in `since`, it returns only the files that differ from that, and in place of None those that are gone.
    """
    with _lock:
        known, fresh, settled = _hashes.get(root, {}), {}, time.time_ns() - _SETTLED_NS
        wanted, pending, files = set(folders), [""], {}
        others: list[str] = []
        while pending:
            start = pending.pop()
            for entry, found in _stats(f"{root}/{start}"):
                path, stamp = start + entry, (found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns)
                cached = known.get(path)
                if cached and cached[0] == stamp:
                    files[path], fresh[path] = cached[1], cached
                elif not _is_text(entry):
                    continue
                elif stat.S_ISDIR(found.st_mode):
                    (pending if path in wanted else others).append(path + "/")
                elif stat.S_ISREG(found.st_mode):
                    with suppress(FileNotFoundError):
                        small = found.st_size <= largest
                        files[path] = hashlib.sha256(_read(f"{root}/{path}", largest)).hexdigest() if small else ""
                        if found.st_ctime_ns < settled:
                            fresh[path] = stamp, files[path]
                else:
                    others.append(path)
        _hashes.clear()
        _hashes[root] = fresh
        before = _reported.get(since)
        _reported.clear()
        _reported[name] = files
        if before is None:
            return files, others, None
        differing = {path: digest for path, digest in files.items() if before.get(path) != digest}
        return differing, others, list(before.keys() - files.keys())


def fetch(root: str, paths: list[str], largest: int, enough: int) -> dict[str, str]:
    """Return these files in base64, as far as it takes to have `enough` bytes."""
    with _lock:
        found, size = {}, 0
        for path in paths:
            if size >= enough:
                break
            if any(folder.is_symlink() for folder in _folders(root, path)):
                raise OSError(f"{path} is behind a link")
            content = _read(f"{root}/{path}", largest)
            found[path], size = base64.b64encode(content).decode(), size + len(content)
        return found


def put(root: str, files: dict[str, str | None]) -> None:
    """Write files from base64, or with None delete whatever is at that path. What is in the way goes."""
    with _lock:
        for path, written in sorted(files.items(), key=lambda item: item[1] is not None):
            folders = _folders(root, path.rstrip("/"))
            for folder in folders:
                if folder.is_symlink() or not folder.is_dir():
                    _remove(folder)
                    folder.mkdir()
                _unlock(folder)
            _remove(target := Path(root, path))
            if written is None:
                with suppress(OSError):
                    for folder in reversed(folders):
                        folder.rmdir()
            else:
                content = base64.b64decode(written)
                flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
                with os.fdopen(os.open(target, flags, 0o755 if content.startswith(b"#!") else 0o644), "wb") as file:
                    file.write(content)


def keep_only(root: str, paths: list[str]) -> None:
    """Delete all but these files."""
    with _lock:
        kept, pending = set(paths), [""]
        folders = {path[:at] for path in paths for at, letter in enumerate(path) if letter == "/"}
        while pending:
            start = pending.pop()
            for entry in _entries(f"{root}/{start}"):
                if start + entry.name in folders and entry.is_dir(follow_symlinks=False):
                    pending.append(f"{start}{entry.name}/")
                elif start + entry.name not in kept or not entry.is_file(follow_symlinks=False):
                    _remove(Path(entry.path))


def checkpoint(root: str, copy: str) -> None:
    """Make `copy` the same as the workspace. Only what has changed since the last time is copied."""
    with _lock:
        _mirror(Path(root), Path(copy), live=0)


def rollback(root: str, copy: str) -> None:
    """Make the workspace the same as its checkpoint again, if it has one."""
    with _lock:
        if Path(copy).is_dir() and not Path(copy).is_symlink():
            _mirror(Path(copy), Path(root), live=1)


def _mirror(source: Path, target: Path, live: int) -> None:
    """`live` says which of the two is the workspace, where a file's size and time can be put back after a change."""
    if target.is_symlink() or not target.is_dir():
        _remove(target)
        target.mkdir()
    wanted, present = ({entry.name: entry for entry in _entries(str(folder))} for folder in (source, target))
    for name in present.keys() - wanted.keys():
        _remove(target / name)
    for name, entry in wanted.items():
        if entry.is_dir(follow_symlinks=False):
            _mirror(source / name, target / name, live)
            continue
        both = [one.stat(follow_symlinks=False) for one in (entry, present.get(name)) if one]
        alike = len(both) == 2 and len({(one.st_mode, one.st_size, one.st_mtime_ns) for one in both}) == 1
        if not alike or both[live].st_ctime_ns >= both[1 - live].st_ctime_ns:
            _remove(target / name)
            if entry.is_symlink() or entry.is_file(follow_symlinks=False):
                _unlock(source / name)
                shutil.copy2(source / name, target / name, follow_symlinks=False)


def _stats(folder: str) -> list[tuple[str, os.stat_result]]:
    """Return what is in a folder. Asking by its handle spares the system from following a long path for each file."""
    _unlock(Path(folder))
    handle = os.open(folder, os.O_RDONLY) if os.scandir in os.supports_fd else None
    found = []
    try:
        for entry in list(os.scandir(folder if handle is None else handle)):
            try:  # noqa: SIM105
                found.append((entry.name, entry.stat(follow_symlinks=False)))
            except FileNotFoundError:
                pass
    finally:
        if handle is not None:
            os.close(handle)
    return found


def _entries(folder: str) -> list[os.DirEntry[str]]:
    _unlock(Path(folder))
    with os.scandir(folder) as entries:
        return list(entries)


def _read(path: str, largest: int) -> bytes:
    try:
        descriptor = os.open(path, _ONLY_FILES)
    except PermissionError:
        _unlock(Path(path))
        descriptor = os.open(path, _ONLY_FILES)
    with os.fdopen(descriptor, "rb") as file:
        if not stat.S_ISREG((found := os.fstat(descriptor)).st_mode):
            raise OSError(f"{Path(path).name} is no plain file")
        return file.read(min(found.st_size, largest) + 1)


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        for entry in _entries(str(path)):
            _remove(Path(entry.path))
        path.rmdir()
    else:
        path.unlink(missing_ok=True)


def _unlock(path: Path) -> None:
    """An agent with a shell can take the permissions off its own files."""
    mode = path.lstat().st_mode
    needed = 0o700 if stat.S_ISDIR(mode) else 0o400
    if mode & needed != needed and not stat.S_ISLNK(mode):
        path.chmod(stat.S_IMODE(mode) | needed)


def _folders(root: str, path: str) -> list[Path]:
    return [Path(root, path[:at]) for at, letter in enumerate(path) if letter == "/"]


def _is_text(path: str) -> bool:
    return not any("\ud800" <= letter <= "\udfff" for letter in path)


VERBS = (scan, fetch, put, keep_only, checkpoint, rollback)
