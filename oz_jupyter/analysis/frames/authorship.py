"""Works out who wrote each character of a block's code, by replaying its edits."""

import re
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from oz_jupyter.core.events.base import Body
from oz_jupyter.core.events.turns import ReplyStreamed, TurnAnswered
from oz_jupyter.core.parts import Cell, EditPart, only, text_of
from oz_jupyter.features.notebook.events import CellEdited, CellsChanged, Snapshot
from oz_jupyter.features.telemetry.events import Copied

OF_AUTHORSHIP = (Snapshot, CellEdited, CellsChanged, Copied, TurnAnswered, ReplyStreamed)
_ASSISTANT = ("assistant", "completion", "code block", "interface")
_REMEMBERED = 50
_SHORTEST_PASTE = 12
"""A shorter insertion that is also in a reply is more likely an editor's completion of a name."""


class Authorship(NamedTuple):
    """Counts of characters: in the final code, inserted by the assistant, and still the assistant's at the end."""

    total: int
    inserted: int
    kept: int


@dataclass
class _Text:
    source: str = ""
    by_assistant: list[bool] = field(default_factory=list)
    """For each character, whether it is the assistant's."""
    code: bool = True


def authorship(bodies: Iterable[Body]) -> Authorship | None:
    """Return how much of a block's code the assistant wrote, or None if no notebook was recorded."""
    tracer = _Tracer()
    for body in bodies:
        tracer.apply(body)
    if tracer.view is None:
        return None
    code = (cell for name in tracer.order if (cell := tracer.cells[name]).code)
    marks = [
        mark for cell in code for char, mark in zip(cell.source, cell.by_assistant, strict=True) if not char.isspace()
    ]
    return Authorship(len(marks), tracer.inserted, min(sum(marks), tracer.inserted))


class _Tracer:
    def __init__(self) -> None:
        self.view: str | None = None
        self.cells: dict[str, _Text] = {}
        """Deleted ones too, which an undo can bring back."""
        self.order: list[str] = []
        self.inserted = 0
        self._replies = [""]
        """Those shown so far. The first is all that has streamed."""
        self._removed = deque[_Text](maxlen=_REMEMBERED)
        self._clip: tuple[str, list[bool]] | None = None

    def apply(self, body: Body) -> None:
        match body:
            case ReplyStreamed():
                self._replies[0] += _without_spaces(body.text)
            case TurnAnswered():
                self._replies += map(
                    _without_spaces, (text_of(body.parts), *(edit.new for edit in only(EditPart, body.parts)))
                )
            case Snapshot(continues=True):
                for piece in body.cells if body.view == self.view else ():
                    if self.order[-1:] == [piece.id]:
                        self.cells[piece.id].source += piece.source
                        self.cells[piece.id].by_assistant += [False] * len(piece.source)
                    else:
                        self.order.append(piece.id)
                        self._take([piece], by_assistant=False)
            case Snapshot():
                self.view, self.order = body.view, [cell.id for cell in body.cells]
                self._take(body.cells, by_assistant=False)
            case Copied() if body.place == "notebook":
                found = ((cell, cell.source.find(body.text)) for cell in self.cells.values())
                marks = next((cell.by_assistant[at : at + len(body.text)] for cell, at in found if at >= 0), None)
                self._clip = (body.text, marks) if marks else None
            case Copied():
                self._clip = None
            case CellsChanged() if body.view == self.view:
                self._take(body.added, by_assistant=body.by in _ASSISTANT)
                self.order = [name for name in body.order if name in self.cells]
            case CellEdited() if body.view == self.view and (cell := self.cells.get(body.cell)):
                self._edit(cell, body)

    def _take(self, cells: Sequence[Cell], *, by_assistant: bool) -> None:
        for cell in cells:
            # A cell that was split, merged or pasted comes back under a new id.
            if (
                cell.id not in self.cells
                and not by_assistant
                and (marks := self._recall(cell.source, self.cells.values()))
            ):
                self.cells[cell.id] = _Text(cell.source, marks)
            text = self.cells.setdefault(cell.id, _Text())
            text.code = cell.type == "code"
            self._replace(text, 0, len(text.source), cell.source, by_assistant=by_assistant)

    def _edit(self, cell: _Text, edit: CellEdited) -> None:
        start, end = min(edit.start, len(cell.source)), max(edit.start, edit.end)
        moved = self._clip[1] if edit.by == "typing" and self._clip and edit.text == self._clip[0] else None
        marks = moved or (None if edit.by in _ASSISTANT else self._recall(edit.text))
        if len(cell.source[start:end]) > 1:
            self._removed.appendleft(_Text(cell.source[start:end], cell.by_assistant[start:end]))
        if marks:
            cell.source = cell.source[:start] + edit.text + cell.source[end:]
            cell.by_assistant[start:end] = marks
            return
        solid = _without_spaces(edit.text)
        pasted = (
            edit.by == "typing" and len(solid) >= _SHORTEST_PASTE and any(solid in reply for reply in self._replies)
        )
        self._replace(cell, start, end, edit.text, by_assistant=pasted or edit.by in _ASSISTANT)

    def _recall(self, text: str, others: Iterable[_Text] = ()) -> list[bool] | None:
        """Return the authors' marks of text that has been here before, as after an undo, or else None."""
        for known in (*self._removed, *others):
            at = (
                known.source.find(text) if text == known.source or len(_without_spaces(text)) >= _SHORTEST_PASTE else -1
            )
            if at >= 0:
                return known.by_assistant[at : at + len(text)]
        return None

    def _replace(self, cell: _Text, start: int, end: int, new: str, *, by_assistant: bool) -> None:
        """Replace part of a cell. Words that a rewrite keeps stay with whoever wrote them."""
        old, marks = cell.source[start:end], [by_assistant] * len(new)
        if old == new:  # As for most cells of most snapshots.
            return
        fresh = len(_without_spaces(new))
        for before, after, size in _common(old, new):
            marks[after : after + size] = cell.by_assistant[start + before : start + before + size]
            fresh -= len(_without_spaces(new[after : after + size]))
        self.inserted += fresh if by_assistant and cell.code else 0
        cell.source = cell.source[:start] + new + cell.source[end:]
        cell.by_assistant[start:end] = marks


def _common(old: str, new: str) -> list[tuple[int, int, int]]:
    """Return the runs of whole tokens that both texts have. Any two texts share single letters."""

    from rapidfuzz.distance import LCSseq

    if not old or not new:
        return []
    before, after = (re.findall(r"\w+|\s+|.", text) for text in (old, new))
    starts, places = ([0, *accumulate(map(len, tokens))] for tokens in (before, after))
    blocks = LCSseq.editops(before, after).as_matching_blocks()
    return [(starts[block.a], places[block.b], starts[block.a + block.size] - starts[block.a]) for block in blocks]


def _without_spaces(text: str) -> str:
    return "".join(text.split())
