"""Describes a harness's tool call for `permissions`: its kind, and every path that it may touch."""

import posixpath
import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath
from typing import Literal, Protocol

from pydantic import JsonValue

from oz_jupyter.core.names import name_key
from oz_jupyter.core.settings.permissions import LONGEST_WAIT_S, Action
from oz_jupyter.runner.environment_ops import Resolved

ANSWER_S = LONGEST_WAIT_S + 15
"""By then a call has been denied."""
HOOK_S = ANSWER_S + 45
"""How long a harness must be willing to wait."""
STOPPED = "This call was not allowed, since nobody is waiting for it any more."

_READING = {"read", "ls", "glob", "find", "grep"}
_WRITING = {"write", "edit"}
_SHELLS = {"bash", "shell"}
_PATHS = ("path", "file_path")
_PATTERNS = {"glob": "pattern", "find": "pattern", "grep": "glob"}
# Besides hidden files: what a harness, or the runtime under it, may load from the folder where it starts.
_CONFIGURATION = re.compile(r"\..*|(claude|agents)(\..*)?\.md|bunfig\.toml")
_ODD_SPACES = re.compile("[\u00a0\u2000-\u200a\u202f\u205f\u3000]")
# What JavaScript's trim() takes off. Python's strip() leaves the last of these, and takes a few more.
_TRIMMED = "\t\n\v\f\r \u00a0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B))) + "\ufeff"
# No file has such a name, and each runtime puts something else for half of a surrogate pair.
_UNNAMEABLE = re.compile("[\0\ud800-\udfff]")
_ANYWHERE = "/"
_LONGEST_PATTERN = 1000  # Reading one takes time by the square of its length.
_OPENS_WITH_NAMES = re.compile(r"\{\w[\w.-]*(,\w[\w.-]*)+\}")


class PathResolver(Protocol):
    """The part of an `Environment` that the gate needs."""

    workspace: PurePosixPath
    folder: PurePosixPath

    async def resolve(self, paths: Iterable[str]) -> list[Resolved]: ...


async def describe(environment: PathResolver, tool: str, arguments: JsonValue) -> Action:
    name, given = tool.lower(), arguments if isinstance(arguments, dict) else None
    if given is not None and name in _SHELLS and isinstance(command := given.get("command"), str):
        return Action("shell", tool, arguments, (command,))
    if given is None or name not in _READING | _WRITING:
        return Action("other", tool, arguments)
    paths = [given[key] for key in _PATHS if given.get(key) is not None] or ["."]
    pattern = given.get(_PATTERNS[name]) if name in _PATTERNS else None
    return await on_files(environment, "write" if name in _WRITING else "read", tool, arguments, paths, pattern)


async def on_files(
    environment: PathResolver,
    kind: Literal["read", "write"],
    tool: str,
    arguments: JsonValue,
    paths: Sequence[JsonValue],
    pattern: JsonValue = None,
) -> Action:
    root = PurePosixPath((await environment.resolve([str(environment.workspace)]))[0].real)
    try:
        targets = {target for path in paths for target in await _targets(environment, root, path)}
        if pattern is not None:
            targets |= {
                found for base in targets for found in await _targets(environment, base, _bounded(root, pattern))
            }
    except ValueError:
        return Action(kind, tool, arguments, (_ANYWHERE,))
    subjects = sorted(target.relative_to(root) if target.is_relative_to(root) else target for target in targets)
    plants = kind == "write" and any(is_configuration(str(path)) for path in subjects)
    harmless = bool(subjects) and not plants and not any(path.is_absolute() for path in subjects)
    return Action(kind, tool, arguments, tuple(map(str, subjects)), harmless)


def is_configuration(path: str) -> bool:
    """Return whether a harness might load this file by itself, as settings or as instructions."""
    return any(_CONFIGURATION.fullmatch(name_key(part)) for part in PurePosixPath(path).parts)


async def _targets(environment: PathResolver, base: PurePosixPath, written: JsonValue) -> set[PurePosixPath]:
    """Return every file that some harness would take this path to mean."""
    if not isinstance(written, str) or _UNNAMEABLE.search(written):
        raise ValueError("not a path")
    found: list[Resolved] = []
    for spelling in {
        written,
        written.strip(),
        written.strip(_TRIMMED),
        _ODD_SPACES.sub(" ", written).removeprefix("@"),
    }:
        if spelling.startswith("file:"):
            raise ValueError("a URL")
        path = f"{environment.folder}/home{spelling[1:]}" if re.match(r"~(/|$)", spelling) else str(base / spelling)
        # Harnesses drop ".." before they follow links; the system does so after.
        tidied = posixpath.normpath(path)
        as_written, as_tidied, *guesses = await environment.resolve([path, tidied, *_respellings(tidied)])
        found += [as_written, as_tidied, *(guess for guess in guesses if guess.exists and not as_tidied.exists)]
    return {PurePosixPath(resolved.real) for resolved in found}


def _respellings(path: str) -> list[str]:
    """Return the other spellings that pi tries when a file is missing."""
    decomposed = unicodedata.normalize("NFD", path)
    spaced = re.sub(r" (?=[AP]M\.)", "\u202f", path, flags=re.IGNORECASE)
    return [spaced, decomposed, path.replace("'", "’"), decomposed.replace("'", "’")]


def _bounded(root: PurePosixPath, pattern: JsonValue) -> str:
    """Return a glob pattern, or raise `ValueError` if it could expand to a parent folder or an absolute path."""
    if not isinstance(pattern, str) or len(pattern) > _LONGEST_PATTERN:
        raise ValueError("not a pattern")
    bare = re.sub(r"[\\\[\]]", "", pattern.removeprefix(f"{root}/"))
    if re.search(r"[{,]\s*[/~]|^\s+[/~]|^~", bare) or ".." in re.sub("[{},]", "", bare):
        raise ValueError("could lead anywhere")
    # Braces can put two dots side by side, as in .{a,}. and can leave nothing before a slash, as in {a,}/etc.
    if re.search(r"(?s)(^|[/{},])\.[{},](.*[{},])?\.", bare):
        raise ValueError("could climb")
    if not _OPENS_WITH_NAMES.match(pattern) and re.match(r"(?s)\s*(?=\{)(?=.*[{,]\s*[,}]).*\}\s*[/~]", bare):
        raise ValueError("could start from the top")
    if bare.startswith("/") and not pattern.startswith("/"):
        raise ValueError("could start from the top")
    return pattern
