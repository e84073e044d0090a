"""A participant's notebook as their browser has reported it: live for the backstage, or replayed from the log."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from oz_jupyter.core.events.base import Body, Event
from oz_jupyter.core.parts import Cell, ContextPart
from oz_jupyter.core.settings.context import Context, within_context
from oz_jupyter.features.notebook.events import (
    CellEdited,
    CellFailed,
    CellFinished,
    CellsChanged,
    CellSelected,
    Snapshot,
)

PanelHost = Literal["panel", "cell", "page"]
NOTEBOOK_EVENTS = (Snapshot, CellEdited, CellsChanged, CellSelected, CellFinished, CellFailed)


@dataclass
class Notebook:
    """A notebook, rebuilt from its reports."""

    name: str = ""
    cells: dict[str, Cell] = field(default_factory=dict)
    active: str | None = None

    def apply(self, body: Body) -> None:
        match body:
            case Snapshot(continues=True):
                for sent in body.cells:
                    begun = self.cells.get(sent.id)
                    self._change(sent, source=(begun.source if begun else "") + sent.source)
            case Snapshot():
                self.name, self.cells, self.active = body.notebook, {sent.id: sent for sent in body.cells}, body.active
            case CellsChanged():
                known = self.cells | {cell.id: cell for cell in body.added}
                self.cells = {name: known[name] for name in body.order if name in known}
            case CellSelected():
                self.active = body.cell
            case CellEdited() if cell := self.cells.get(body.cell):
                self._change(cell, source=cell.source[: body.start] + body.text + cell.source[body.end :])
            case CellFinished() if cell := self.cells.get(body.cell):
                self._change(cell, output=body.output, error=None)
            case CellFailed() if cell := self.cells.get(body.cell):
                self._change(cell, output=body.output, error=body.error)

    def within(self, context: Context) -> ContextPart | None:
        return within_context(
            ContextPart.model_construct(cells=tuple(self.cells.values()), active=self.active), context
        )

    def _change(self, cell: Cell, **fields: str | None) -> None:
        self.cells[cell.id] = cell.model_copy(update=fields)


def replay(events: Iterable[Event]) -> dict[str, Notebook]:
    """Return each session's notebook, from the panel that last changed it."""
    views: dict[tuple[str, str], Notebook] = {}
    latest: dict[str, Notebook] = {}
    for event in events:
        if event.session and isinstance(body := event.body, NOTEBOOK_EVENTS):
            if isinstance(body, Snapshot):
                views.setdefault((event.session, body.view), Notebook())
            if notebook := views.get((event.session, body.view)):
                notebook.apply(body)
                latest[event.session] = notebook
    return latest


IN_JUPYTER = (
    "If they worked in Jupyter: their own notebooks, IPython's history, the trash on macOS or Windows, and on "
    "another Jupyter server their task folders, until its side panel next opens their link."
)
"""What a withdrawal cannot reach of a notebook."""
