"""The one spelling of agents' tools and their arguments, whichever backend called them."""

import posixpath
import re
from collections.abc import Mapping
from typing import NamedTuple

from pydantic import JsonValue

from oz_jupyter.features.leak_check.leaks import from_workspace

PLAN_TOOL = "update_plan"
_PATH = ("path", "file_path", "notebook_path")
_OLD, _NEW = ("old", "old_string", "oldText"), ("new", "new_string", "newText", "new_source")
_PATCHED = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+?)\s*$", re.MULTILINE)
_TOOLS = {
    "read": ("read", "read_file", "view_image"),
    "list": ("ls", "list_files", "glob", "find"),
    "search": ("grep",),
    "write": ("write", "write_file"),
    "edit": ("edit", "edit_file", "multiedit", "notebookedit"),
    "patch": ("apply_patch",),
    "move": ("move_file",),
    "delete": ("delete_file",),
    "shell": ("bash", "shell", "exec_command"),
    "plan": (PLAN_TOOL, "todowrite"),
}
_STANDARD_NAMES = {native: name for name, natives in _TOOLS.items() for native in natives}
_ARGUMENTS: dict[str, dict[str, tuple[str, ...]]] = {
    "read": {"path": _PATH},
    "list": {"path": _PATH, "pattern": ("pattern",)},
    "search": {"pattern": ("pattern",), "path": _PATH},
    "write": {"path": _PATH, "content": ("content",)},
    "edit": {"path": _PATH},
    "patch": {"patch": ("command", "input", "patch")},
    "move": {"path": _PATH, "to": ("to",)},
    "delete": {"path": _PATH},
    "shell": {"command": ("command", "cmd")},
    "plan": {},
}


class StandardCall(NamedTuple):
    """A tool call, spelled the same for every backend."""

    tool: str
    input: JsonValue

    def text(self, key: str) -> str:
        """Return an argument that is text, or an empty string."""
        value = self.input.get(key) if isinstance(self.input, dict) else None
        return value if isinstance(value, str) else ""


def standard_name(name: str) -> str:
    """Return the standard name of an agent's own tool. One that Oz does not know keeps its name."""
    return _STANDARD_NAMES.get(name.lower(), name)


def standard_call(name: str, given: JsonValue, private_paths: tuple[str, ...] = ()) -> StandardCall:
    """Return a call of an agent's own tool in the standard spelling, with paths that start from its workspace."""
    tool = _STANDARD_NAMES.get(name.lower())
    if tool is None or not isinstance(given, dict):
        return StandardCall(tool or name, given)
    arguments = _picked(given, _ARGUMENTS[tool])
    if tool in ("list", "search"):
        arguments.setdefault("path", ".")
    for key, value in arguments.items():
        if isinstance(value, str) and key != "content":
            relative = from_workspace(private_paths, value)
            arguments[key] = posixpath.normpath(relative) if key in ("path", "to") else relative
    if tool == "edit":
        arguments["edits"] = [
            _picked(edit, {"old": _OLD, "new": _NEW}) for edit in _tables(given.get("edits")) or [given]
        ]
    if tool == "plan":
        arguments["steps"] = [
            {**_picked(step, {"text": ("step", "content")}), "done": step.get("status") == "completed"}
            for step in _tables(given.get("plan", given.get("todos")))
        ]
    return StandardCall(tool, arguments)


def patched_files(patch: str) -> list[tuple[str, bool]]:
    """Return each file that a patch changes, and whether it deletes the file."""
    return [(posixpath.normpath(path), change == "Delete") for change, path in _PATCHED.findall(patch)]


def _picked(given: Mapping[str, JsonValue], spellings: Mapping[str, tuple[str, ...]]) -> dict[str, JsonValue]:
    return {key: given[name] for key, names in spellings.items() for name in names if given.get(name) is not None}


def _tables(value: JsonValue) -> list[dict[str, JsonValue]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
