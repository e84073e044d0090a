"""The cells of each block's notebook, replayed from its events."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from oz_jupyter.core.columns import Column, FrameTable, SessionRecord
from oz_jupyter.core.parts import Cell
from oz_jupyter.features.notebook.mirror import NOTEBOOK_EVENTS, replay
from oz_jupyter.features.procedure.placement import PlacedEvent, Placement, keys, placed_events


class CellRow(NamedTuple):
    """A row of `cells()`."""

    place: Placement
    seq: int
    """The block's first event about a notebook."""
    notebook: str
    position: int
    cell: Cell


def cell_rows(record: SessionRecord, until: int | None = None, *, repeated: bool = False) -> Iterator[CellRow]:
    """Yield a session's cells as of the event `until`. With `repeated`, earlier attempts are replayed too."""
    blocks = defaultdict[int | None, list[PlacedEvent]](list)
    for row in placed_events(record, NOTEBOOK_EVENTS):
        if (repeated or row.place.counted) and (until is None or row.event.seq <= until):
            blocks[row.place.block].append(row)
    for rows in blocks.values():
        for notebook in replay(row.event for row in rows).values():
            for at, cell in enumerate(notebook.cells.values(), 1):
                yield CellRow(rows[-1].place, rows[0].event.seq, notebook.name, at, cell)


CELLS = FrameTable[CellRow](
    "cells",
    "a cell of a block's notebook, as the log rebuilds it: at the end, or with `cells(seq)` as of that event",
    (
        *keys(),
        Column("notebook", "text", "The notebook's name", lambda r: r.notebook),
        Column("position", "int", "Counts from 1", lambda r: r.position),
        Column("cell", "text", "The cell's id", lambda r: r.cell.id),
        Column("type", "text", "`code`, `markdown` or `raw`", lambda r: r.cell.type),
        Column("source", "text", "Its text. Needs `snapshots` and `edits` in `record`", lambda r: r.cell.source),
        Column("output", "text", "Of its last run, as text", lambda r: r.cell.output),
    ),
    cell_rows,
    lambda r: r.seq,
)
