"""The one place that decides whether a harness's tool call runs: file tools inside the workspace, and nothing else."""

import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from pydantic import JsonValue

_READING = {"read", "ls", "glob", "find", "grep"}
_WRITING = {"write", "edit"}
_PATHS = ("path", "file_path")
_PATTERNS = {"glob": "pattern", "find": "pattern", "grep": "glob"}
# Besides hidden files: what a harness, or the runtime under it, may load from the folder where it starts.
_CONFIGURATION = re.compile(r"\..*|(claude|agents)(\..*)?\.md|bunfig\.toml")
_ODD_SPACES = re.compile("[\u00a0\u2000-\u200a\u202f\u205f\u3000]")
_OUTSIDE = "Only files inside the working directory are available."


def refusal(workspace: Path, tool: str, arguments: JsonValue) -> str | None:
    """Why the call may not run, worded for the model, or None if it may."""
    tool = tool.lower()
    if tool not in _READING | _WRITING or not isinstance(arguments, dict):
        return "This tool is not available here. Use the file tools, or answer without it."
    root = workspace.resolve()
    try:
        paths = [arguments[key] for key in _PATHS if arguments.get(key) is not None] or ["."]
        targets = {target for path in paths for target in _targets(root, path)}
        if (pattern := arguments.get(_PATTERNS.get(tool, ""))) is not None:
            targets |= {found for base in targets for found in _targets(base, _bounded(root, pattern))}
        inside = [target.relative_to(root) for target in targets]
    except (ValueError, OSError):
        return _OUTSIDE
    names = (unicodedata.normalize("NFKC", part).casefold() for path in inside for part in path.parts)
    if tool in _WRITING and any(map(_CONFIGURATION.fullmatch, names)):
        return "Hidden files and an agent's own instructions or configuration cannot be written here."
    return None


def _targets(base: Path, written: JsonValue) -> Iterator[Path]:
    """Every file that some harness would take this path to mean."""
    if not isinstance(written, str):
        raise ValueError("not a path")
    for spelling in {written, written.strip(), _ODD_SPACES.sub(" ", written).removeprefix("@")}:
        if re.match(r"~(/|$)|file:", spelling):
            raise ValueError("the home folder, or a URL")
        # Harnesses drop ".." before they follow links; the system does so after.
        tidied = os.path.normpath(base / spelling)
        guesses = [guess for guess in _respellings(tidied) if os.path.lexists(guess)]
        yield from (Path(os.path.realpath(path)) for path in (str(base / spelling), tidied, *guesses))


def _respellings(path: str) -> list[str]:
    """What pi tries when a file is missing. Where one is the same file, as on macOS, it adds nothing."""
    if os.path.lexists(path):
        return []
    decomposed = unicodedata.normalize("NFD", path)
    spaced = re.sub(r" (?=[AP]M\.)", "\u202f", path, flags=re.IGNORECASE)
    return [spaced, decomposed, path.replace("'", "’"), decomposed.replace("'", "’")]


def _bounded(root: Path, pattern: JsonValue) -> str:
    """A glob pattern, if no expansion of it can climb or start again from the top."""
    if not isinstance(pattern, str):
        raise ValueError("not a pattern")
    bare = re.sub(r"[\\\[\]]", "", pattern.removeprefix(f"{root}/"))
    if re.search(r"(^|[{,])\s*[/~]", bare) or ".." in re.sub("[{},]", "", bare):
        raise ValueError("leaves the workspace")
    return pattern
