"""How the rehearsal model changes a template's project: it reads, plans, edits and tests, with any tools."""

import json
import re
from collections.abc import Callable, Generator, Sequence
from typing import NamedTuple

from pydantic import JsonValue

from oz_jupyter.files.template_changes import TemplateChange, TemplateEdit, template_changes

Offered = Callable[[str], str | None]
"""Returns the full name of a tool, if the model has it."""
_FAILED = re.compile(r"(?i)denied|not in |could not|not found|no such|no tool|takes:|failed|error")
_SEARCHED = 2000


class ScriptedCall(NamedTuple):
    """A tool call that the rehearsal model makes."""

    name: str
    input: JsonValue


def next_move(message: str, offered: Offered, results: Sequence[str]) -> ScriptedCall | str | None:
    """Return the next call, given the results of those before; or at the end the reply, or None for no change."""
    work = _work(message[:_SEARCHED], offered)
    try:
        call = next(work)
        for result in results:
            call = work.send(result)
    except StopIteration as done:
        return None if done.value is None else str(done.value)
    return call


def asks_for_change(message: str) -> bool:
    """Return whether a message asks for one of the changes that it knows, in whichever project."""
    return any(re.search(change.when, message[:_SEARCHED], re.IGNORECASE) for change in template_changes())


def shell_call(command: str, offered: Offered) -> ScriptedCall:
    """Return the call that runs a command."""
    if offered("exec_command") or offered("exec"):
        return _call("exec_command", {"cmd": command}, offered)
    return ScriptedCall(offered("bash") or "shell", {"command": command})


def _work(message: str, offered: Offered) -> Generator[ScriptedCall, str, str | None]:
    readme = yield _read("README.md", offered)
    asked = ((change, re.search(change.when, message, re.IGNORECASE)) for change in template_changes())
    known = (
        change.worded(found.groupdict().get("word")) for change, found in asked if found and change.title in readme
    )
    if (change := next(known, None)) is None:
        return None
    testing = change.command if any(map(offered, ("bash", "exec_command", "exec"))) else None
    ticks = iter(range(len(change.plan) + 1))
    yield from _tick(change, next(ticks), offered)
    if testing:
        yield shell_call(testing, offered)
    yield from _tick(change, next(ticks), offered) if change.command else ()
    for edit in change.edits:
        text = yield _read(edit.path, offered)
        if all(line.strip() in text for line in edit.new.splitlines()):
            return "That is in place already, so I changed nothing."
        found = re.search(edit.find, text) if edit.find else None
        if _FAILED.search((yield _edit(edit.model_copy(update={"old": found[0]}) if found else edit, offered))[:200]):
            return f"I could not make that change to `{edit.path}`."
        yield from _tick(change, next(ticks, 0), offered)
    passed = testing and re.search(r"\bOK\b", (yield shell_call(testing, offered)))
    yield from _tick(change, next(ticks), offered) if change.command else ()
    return f"{change.reply} The tests pass now." if passed else change.reply


def _tick(change: TemplateChange, done: int, offered: Offered) -> Generator[ScriptedCall, str, None]:
    if change.plan and offered("update_plan"):
        steps: JsonValue = [
            {"step": step, "status": "completed" if at < done else "pending"} for at, step in enumerate(change.plan)
        ]
        yield ScriptedCall("update_plan", {"plan": steps})


def _read(path: str, offered: Offered) -> ScriptedCall:
    if offered("read") == "Read":
        return ScriptedCall("Read", {"file_path": path})
    return _call("read_file" if offered("read_file") else "read", {"path": path}, offered)


def _edit(edit: TemplateEdit, offered: Offered) -> ScriptedCall:
    path, old, new = edit.path, edit.old, edit.new
    if offered("edit") == "Edit":
        return ScriptedCall("Edit", {"file_path": path, "old_string": old, "new_string": new})
    if offered("edit") and offered("bash"):  # pi
        return ScriptedCall("edit", {"path": path, "edits": [{"oldText": old, "newText": new}]})
    return _call("edit_file" if offered("read_file") else "edit", {"path": path, "old": old, "new": new}, offered)


def _call(name: str, arguments: JsonValue, offered: Offered) -> ScriptedCall:
    # Codex offers its newer models one tool, whose JavaScript calls the others.
    if offered("exec") and not offered(name):
        return ScriptedCall("exec", f"text(await tools.{name}({json.dumps(arguments)}))")
    return ScriptedCall(name, arguments)
