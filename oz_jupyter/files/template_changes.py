"""The changes to the templates' projects: for the rehearsal model to make, and for a wizard to send."""

import json
import tomllib
from functools import cache
from pathlib import Path

from oz_jupyter.core.record import Record

SOURCES = Path(__file__).parent.parent / "templates"


class TemplateEdit(Record):
    """Some whole lines of a file, and what takes their place."""

    path: str
    old: str
    new: str
    find: str | None = None


class TemplateChange(Record):
    """One change. `templates/changes.toml` explains the fields."""

    name: str
    project: str
    title: str
    when: str
    word: str = ""
    reply: str
    edits: tuple[TemplateEdit, ...]
    plan: tuple[str, ...] = ()
    command: str | None = None
    """Runs the tests, and prints `before` and `after`."""
    before: str = ""
    after: str = ""

    def worded(self, word: str | None = None) -> "TemplateChange":
        """Return it with a word, or else its own, in place of `{word}`."""
        word = word or self.word
        edits = tuple(edit.model_copy(update={"new": edit.new.replace("{word}", word)}) for edit in self.edits)
        return self.model_copy(update={"reply": self.reply.replace("{word}", word), "edits": edits})


@cache
def template_changes() -> tuple[TemplateChange, ...]:
    """Return every change, in the order in which a message is tried against them."""
    written = tomllib.loads((SOURCES / "changes.toml").read_text(encoding="utf-8"))
    return tuple(map(TemplateChange.model_validate, written["changes"]))


def prepared_files(files: dict[str, str], project: str, folder: str) -> dict[str, str]:
    """Return a project's prepared changes as the files of a folder, given the template's own files."""
    prepared = {}
    for change in (change.worded() for change in template_changes() if change.project == project):
        actions: list[dict[str, object]] = []
        for edit in change.edits:
            prepared[f"{folder}/{change.name}/{edit.path}"] = files[f"{project}/{edit.path}"].replace(
                edit.old, edit.new
            )
            actions += [{"read": edit.path}, {"edit": edit.path}]
        if change.command:
            asked = {"command": change.command, "ask": True}
            actions = [asked | {"output": change.before, "failed": True}, *actions, asked | {"output": change.after}]
        listed = "".join(
            f"  {{{', '.join(f'{key} = {_toml(action[key])}' for key in action)}}},\n" for action in actions
        )
        script = f"reply = {_toml(change.reply)}\nplan = {_toml(change.plan)}\nactions = [\n{listed}]\n"
        prepared[f"{folder}/{change.name}.toml"] = script
    return prepared


def _toml(value: object) -> str:
    """JSON writes texts, lists and booleans as TOML does."""
    return json.dumps(value, ensure_ascii=False)
