"""Which paths a project may have, and how large it may be. The limits are listed in `docs/projects.md`."""

import re
from collections.abc import Iterable, Iterator, Mapping

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.names import name_key
from oz_jupyter.features.language.words import phrase

LARGEST_FILE = 2_000_000
LARGEST_PROJECT = 50_000_000
MOST_FILES = 5000
LARGEST_HISTORY = 500_000_000
"""Of every version that one session has stored."""
_LONGEST_PATH, _LONGEST_NAME = 400, 255
_UNFIT = re.compile(r"[\x00-\x1f\x7f\\\ud800-\udfff]|(^|/)([A-Za-z]:|[. ]*(/|$))")
_RESERVED = re.compile(r"(?i)(^|/)\.(git|oz)[. ]*(/|$)")


def check_path(path: str) -> None:
    """Refuse a path that could lead out of the project, or that some computer could not store."""
    if len(path) > _LONGEST_PATH:
        raise OzError(phrase("path_too_long", file=repr(path[:60]), limit=_LONGEST_PATH))
    if _UNFIT.search(path) or any(len(name.encode()) > _LONGEST_NAME for name in path.split("/")):
        raise OzError(phrase("path_invalid", file=repr(path)))
    if _RESERVED.search(path):
        raise OzError(phrase("path_reserved", file=repr(path)))


def check_size(path: str, size: int) -> None:
    """Refuse a file that is too large."""
    if size > LARGEST_FILE:
        raise OzError(phrase("file_too_large", file=path, size=round(size / 10**6, 1), limit=LARGEST_FILE // 10**6))


def check_totals(count: int, size: int) -> None:
    """Refuse a project with too many files or bytes."""
    if count > MOST_FILES:
        raise OzError(phrase("too_many_files", limit=MOST_FILES))
    if size > LARGEST_PROJECT:
        raise OzError(phrase("project_too_large", limit=LARGEST_PROJECT // 10**6))


def clashes(kept: Iterable[str], added: Iterable[str]) -> dict[str, str]:
    """Return each added path that cannot be on one disk with another path, and that other.

    Windows and macOS ignore case, and no disk has a file and a folder of one name.
    """
    if not (added := list(added)):
        return {}
    taken, found = dict[str, str](), dict[str, str]()
    for path in kept:
        taken[name_key(path)] = path
    for folder in {path.rpartition("/")[0] for path in taken.values()}:
        taken |= {name_key(parent): f"{parent}/" for parent in folders_of(f"{folder}/") if parent}
    for path in added:
        own = {name_key(path): path} | {name_key(parent): f"{parent}/" for parent in folders_of(path)}
        if other := next((taken[key] for key, name in own.items() if taken.get(key, name) != name), None):
            found[path] = other
        else:
            taken |= own
    return found


def check_clashes(files: Mapping[str, object], change: Mapping[str, object | None]) -> None:
    """Refuse a change that adds a path which clashes with another."""
    kept = (path for path in files if change.get(path, True) is not None)
    for path, other in clashes(kept, (path for path in change if change[path] and path not in files)).items():
        raise OzError(phrase("paths_clash", file=path, other=other))


def folders_of(path: str) -> Iterator[str]:
    """Yield the folders that a path is in, from the outermost."""
    return (path[: slash.start()] for slash in re.finditer("/", path))
