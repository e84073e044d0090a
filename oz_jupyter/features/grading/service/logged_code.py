"""A block's code as the log has it, for when no browser has it, or the one that speaks has an older copy."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import Body, Event
from oz_jupyter.features.notebook.events import CellEdited, CellsChanged, Snapshot
from oz_jupyter.features.notebook.mirror import NOTEBOOK_EVENTS, Notebook, replay
from oz_jupyter.log.reading import LogReader

_SAME_MOMENT = timedelta(seconds=0.5)
"""A browser's own last edit reaches the log with a slightly different estimate of its time."""


class LoggedCode(NamedTuple):
    """A block's code cells, replayed from the log."""

    cells: tuple[str, ...]
    typed_at: datetime | None
    """By the server's clock. None if nothing was typed."""

    def is_later_than(self, typed_at: datetime | None) -> bool:
        return self.typed_at is not None and (typed_at is None or self.typed_at > typed_at + _SAME_MOMENT)


def logged_code(study: Path, session: str, first: int, last: int | None) -> LoggedCode | None:
    """Return the code cells of the panel that was last typed in, between two events. Blocks."""
    try:
        return _last_work(LogReader(study).events(first, last, session=session))
    except OzError:
        return None


def _last_work(events: Iterable[Event]) -> LoggedCode | None:
    """A panel that was offline reports old edits late, so each is timed by its own clock, corrected."""
    reports = [(event, event.body) for event in events if isinstance(event.body, NOTEBOOK_EVENTS)]
    behind: dict[str, timedelta] = {}
    for event, body in reports:
        behind[body.view] = min(event.time - body.client_time, behind.get(body.view, timedelta.max))
    edits = _edits(body for _, body in reports)
    typed_at, view = max(((edit.client_time + behind[edit.view], edit.view) for edit in edits), default=(None, None))
    own = replay(event for event, body in reports if body.view == view)
    notebook = next(iter((own or replay(event for event, _ in reports)).values()), None)
    if notebook is None:
        return None
    return LoggedCode(
        tuple(cell.source for cell in notebook.cells.values() if cell.type == "code"), typed_at if own else None
    )


def _edits(reports: Iterable[Body]) -> Iterator[CellEdited | CellsChanged]:
    """Yield the reports that changed what is written. The empty cell that running the last one adds does not."""
    notebooks: dict[str, Notebook] = defaultdict(Notebook)
    for body in reports:
        if isinstance(body, CellsChanged):
            before = _written(notebooks[body.view])
            notebooks[body.view].apply(body)
            if _written(notebooks[body.view]) != before:
                yield body
        elif isinstance(body, Snapshot | CellEdited):
            notebooks[body.view].apply(body)
            if isinstance(body, CellEdited):
                yield body


def _written(notebook: Notebook) -> list[str]:
    return [cell.source for cell in notebook.cells.values() if cell.source]
