"""Which paths a project may have, and how large it may be. The limits are listed in `docs/projects.md`."""

import re
from collections.abc import Iterable, Iterator, Mapping

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.names import name_key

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
        raise OzError(f"The path {path[:60]!r}... is longer than {_LONGEST_PATH} characters.")
    if _UNFIT.search(path) or any(len(name.encode()) > _LONGEST_NAME for name in path.split("/")):
        raise OzError(f'{path!r} is not a path in the project. Write one like "src/app.py", with no ".." in it.')
    if _RESERVED.search(path):
        raise OzError(f"{path!r} cannot be in the project, since folders named .git and .oz are kept out of it.")


def check_size(path: str, size: int) -> None:
    """Refuse a file that is too large."""
    if size > LARGEST_FILE:
        raise OzError(f"{path} has {size / 10**6:,.1f} MB, and a project's file may have {LARGEST_FILE // 10**6} MB.")


def check_totals(count: int, size: int) -> None:
    """Refuse a project with too many files or bytes."""
    if count > MOST_FILES:
        raise OzError(f"The project would have more than {MOST_FILES:,} files, which is the limit.")
    if size > LARGEST_PROJECT:
        raise OzError(f"The project would have more than {LARGEST_PROJECT // 10**6} MB, which is the limit.")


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
        raise OzError(f"{path} and {other} cannot both be in the project: some computers take them for one name.")


def folders_of(path: str) -> Iterator[str]:
    """Yield the folders that a path is in, from the outermost."""
    return (path[: slash.start()] for slash in re.finditer("/", path))
