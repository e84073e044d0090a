"""Which files stay out of a project: those that its `.gitignore` files name, secrets, and what tools leave behind."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

from oz_jupyter.features.project.limits import folders_of

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

IGNORE_FILE = ".gitignore"
_ALWAYS = re.compile(
    r"(?i)\.git|\.oz|\.chat-uploads|__pycache__|\.ipynb_checkpoints|\.(pytest|mypy|ruff)_cache|node_modules|\.?venv|"
    r"site-packages|\.env(\.(\w+\.)?local)?|\.DS_Store|Thumbs\.db|desktop\.ini|__MACOSX|\._.*|\.~.*|~\$.*"
)
_MOST_WILDCARDS, _MOST_LINES = 3, 2000
"""Matching takes time by the power of the first, and a participant can write these files."""


class IgnoreRules:
    """The rules of one project."""

    def __init__(self, ignore_files: Mapping[str, bytes]) -> None:
        """`ignore_files` has the content of each `.gitignore`, by its path."""
        self._specs = {path.removesuffix(IGNORE_FILE): _parsed(content) for path, content in ignore_files.items()}

    def ignores(self, path: str) -> bool:
        """Return whether a new file at this path stays out. A folder's path ends in a slash."""
        return any(map(self.matches, (*(f"{folder}/" for folder in folders_of(path.rstrip("/"))), path)))

    def matches(self, path: str) -> bool:
        """Like `ignores`, for a path whose folder is known not to be ignored."""
        if _ALWAYS.fullmatch(path.rstrip("/").rpartition("/")[2]):
            return True
        for start in reversed(["", *(f"{folder}/" for folder in folders_of(path.rstrip("/")))]):
            spec = self._specs.get(start)
            if spec and (verdict := spec.check_file(path.removeprefix(start)).include) is not None:
                return verdict
        return False


def is_ignore_file(path: str) -> bool:
    """Return whether a path is that of a `.gitignore`."""
    return path == IGNORE_FILE or path.endswith(f"/{IGNORE_FILE}")


@lru_cache(maxsize=64)
def _parsed(content: bytes) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    usable = []
    for line in content.decode("utf-8-sig", "replace").splitlines()[:_MOST_LINES]:
        with suppress(ValueError, re.error):  # Git passes over a line that is no pattern, too.
            if len(re.findall(r"\*+", line.removeprefix("**/").rstrip("*/"))) <= _MOST_WILDCARDS:
                GitIgnoreSpec.from_lines([line])
                usable.append(line)
    return GitIgnoreSpec.from_lines(usable)
