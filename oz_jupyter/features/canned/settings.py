"""Replies that are written beforehand. `{name}` is a slot that the operator fills, except inside code."""

import re
from typing import Annotated

from pydantic import Field, JsonValue, StrictBool

from oz_jupyter.core.errors import wrong
from oz_jupyter.core.names import name_key
from oz_jupyter.core.settings.settings import FileName, Settings
from oz_jupyter.core.written import Table, Texts, shorthand

# In code, where braces are common, a slot is written {{name}}.
_SLOT = re.compile(r"\{\{\w+\}\}|(?P<code>```.*?(?:```|$)|`[^`\n]*`)|\{\w+\}", re.DOTALL)
_IN_CODE = re.compile(r"\{\{\w+\}\}")
_LONGEST_FILLING, _LONGEST_IF_VAGUE = 1000, 100
_TELLING = 8
"""With fewer letters of its own than this, almost any reply would pass for the canned one."""


class Canned(Table):
    """One prepared reply."""

    text: Annotated[str, Field(min_length=1, max_length=20_000)]
    """The reply, in which {name} is a slot for the operator to fill."""
    name: str = ""
    """A short name by which the operator finds the reply."""
    task: str | None = None
    """The task that the reply is for."""

    def is_for(self, task: str | None) -> bool:
        return self.task is None or name_key(self.task) == name_key(task or "")

    def fits(self, reply: str, *, picked: bool = False) -> bool:
        """Whether that is this reply, with its slots filled. If the operator `picked` one, a slot may hold anything."""
        # Not a regular expression, which with many slots could take minutes to fail.
        text, (first, *rest) = reply.strip(), _around_slots(self.text.strip())
        if picked and rest:
            return _in_order(text, first, rest)
        longest = _LONGEST_FILLING if len(re.findall(r"\w", "".join([first, *rest]))) >= _TELLING else _LONGEST_IF_VAGUE
        ends = {len(first)} if text.startswith(first) else set()
        for piece in rest:
            starts: list[int] = []
            for end in sorted(ends):
                last = end + len(text[end : end + longest].partition("\n")[0])
                starts += range(max(end, starts[-1] if starts else 0) + 1, last + 1)
            ends = {start + len(piece) for start in starts if text.startswith(piece, start)}
        return len(text) in ends


def _rows(given: JsonValue) -> object:
    if isinstance(given, dict):
        return [{"name": name, "text": text} for name, text in given.items()]
    if isinstance(given, list | None):
        return [{"text": reply} if isinstance(reply, str) else reply for reply in given or []]
    return given


def _in_order(text: str, first: str, rest: list[str]) -> bool:
    """Whether the text begins with `first`, and has each of the rest after some filling, the last at its end."""
    at = len(first)
    for piece in rest[:-1]:
        if (found := text.find(piece, at + 1)) < 0:
            return False
        at = found + len(piece)
    return text.startswith(first) and text.endswith(rest[-1]) and at < len(text) - len(rest[-1])


def slot_spans(text: str) -> list[tuple[int, int]]:
    """Return where each slot of a canned reply starts and ends."""
    slots: list[tuple[int, int]] = []
    for found in _SLOT.finditer(text):
        slots += [slot.span() for slot in (_IN_CODE.finditer(text, *found.span()) if found["code"] else [found])]
    return slots


def _around_slots(text: str) -> list[str]:
    edges = [0, *(edge for slot in slot_spans(text) for edge in slot), len(text)]
    return [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


class CannedSettings(Settings):
    """Gives the operator replies and guidelines, and can hold them to those replies."""

    canned: Annotated[
        tuple[Canned, ...] | FileName, shorthand(_rows, list[str | Canned] | dict[str, str] | FileName)
    ] = ()
    """Ready replies for the operator: a list, a table of them by name, or a file such as "replies.xlsx".

    See [Canned replies](automation.md#canned-replies-and-rules-for-the-wizard).
    """
    canned_only: StrictBool = False
    """Whether the operator is held to the canned replies, and can send no other words."""
    guidelines: Texts = ()
    """Instructions for the operator, which stay in view in their panel."""

    @property
    def files(self) -> list[str]:
        return [*super().files, *([self.canned] if isinstance(self.canned, str) else [])]

    def check(self) -> None:
        super().check()
        if self.canned_only and not self.canned:
            raise wrong("canned_only", "canned_only would leave the operator nothing to say. Add canned replies.")
