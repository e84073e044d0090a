"""A participant's notebook as their browser has reported it: live for the backstage, or replayed from the log."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from oz_jupyter.model.events import Body, Event
from oz_jupyter.model.events import telemetry as t
from oz_jupyter.model.parts import Cell, ContextPart
from oz_jupyter.model.settings.interface import Context

Host = Literal["panel", "cell", "page"]
NOTEBOOK_EVENTS = (t.Snapshot, t.CellEdited, t.CellsChanged, t.CellSelected, t.CellFinished, t.CellFailed)


@dataclass
class Notebook:
    name: str = ""
    cells: dict[str, Cell] = field(default_factory=dict)
    active: str | None = None

    def apply(self, body: Body) -> None:
        match body:
            case t.Snapshot(continues=True):
                for each in body.cells:
                    begun = self.cells.get(each.id)
                    self._change(each, source=(begun.source if begun else "") + each.source)
            case t.Snapshot():
                self.name, self.cells, self.active = body.notebook, {each.id: each for each in body.cells}, body.active
            case t.CellsChanged():
                known = self.cells | {each.id: each for each in body.added}
                self.cells = {name: known[name] for name in body.order if name in known}
            case t.CellSelected():
                self.active = body.cell
            case t.CellEdited() if cell := self.cells.get(body.cell):
                self._change(cell, source=cell.source[: body.start] + body.text + cell.source[body.end :])
            case t.CellFinished() if cell := self.cells.get(body.cell):
                self._change(cell, output=body.output, error=None)
            case t.CellFailed() if cell := self.cells.get(body.cell):
                self._change(cell, output=body.output, error=body.error)

    def within(self, context: Context) -> ContextPart | None:
        return limit(ContextPart.model_construct(cells=tuple(self.cells.values()), active=self.active), context)

    def _change(self, cell: Cell, **fields: str | None) -> None:
        self.cells[cell.id] = cell.model_copy(update=fields)


def replay(events: Iterable[Event]) -> dict[str, Notebook]:
    """Each session's notebook, from the panel that last changed it."""
    views: dict[tuple[str, str], Notebook] = {}
    latest: dict[str, Notebook] = {}
    for event in events:
        if event.session and isinstance(body := event.body, NOTEBOOK_EVENTS):
            if isinstance(body, t.Snapshot):
                views.setdefault((event.session, body.view), Notebook())
            if notebook := views.get((event.session, body.view)):
                notebook.apply(body)
                latest[event.session] = notebook
    return latest


def limit(shared: ContextPart | None, context: Context) -> ContextPart | None:
    """The one place that holds the backstage to the `context` setting."""
    if shared is None or context == "chat":
        return None
    if context == "notebook":
        return shared
    active = [cell for cell in shared.cells if cell.id == shared.active][:1]
    selection = shared.selection if active and shared.selection in active[0].source + active[0].output else ""
    return ContextPart(cells=tuple(active), active=shared.active, selection=selection) if active else None
