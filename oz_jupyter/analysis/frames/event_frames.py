"""Makes the frames that have a row for each event, one session at a time."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import groupby
from operator import attrgetter

import numpy as np
import pandas as pd
import pyarrow as pa

from oz_jupyter.analysis.frames.columns.events import KEYS, SPANS, EventRow, Span, event_rows
from oz_jupyter.analysis.frames.dataframe import ARROW_TYPES, from_arrow
from oz_jupyter.analysis.frames.derived import DerivedRows
from oz_jupyter.analysis.frames.row_cache import COUNTED, ORDER
from oz_jupyter.core.columns import Column, FrameTable
from oz_jupyter.log.gc_pause import gc_paused
from oz_jupyter.log.reading import OWN
from oz_jupyter.progress import counted


@gc_paused()
def event_frame(
    derived: DerivedRows,
    table: FrameTable[EventRow],
    sessions: Collection[str],
    kinds: Sequence[str] | None = None,
    choose: Callable[[Iterable[EventRow]], Iterable[EventRow]] = iter,
) -> pd.DataFrame:
    """Return a frame of these sessions' events of these kinds. `choose` picks from each session's rows."""
    spans = defaultdict[str, list[Span]](list, {OWN: [Span()]})
    for row in derived.of(SPANS).to_pylist():
        spans[row["session"]].append(Span(seq=row.pop(ORDER), counted=row.pop(COUNTED), **row))
    plain = [column for column in table.columns if column.kind != "data"]
    parts, data = [_table(plain, [])], []
    for name in counted(sessions, "session"):
        events = derived.log.stored(0, derived.study.position, only=kinds, among=[name])
        rows = list(choose(event_rows(derived.log, events, spans[name])))
        parts.append(_table(plain, rows))
        data += [row.fields for row in rows] if len(plain) < len(table.columns) else []
    whole = pa.concat_tables(parts)
    order = np.argsort(whole["seq"].to_numpy(), kind="stable")
    fields = pd.Series([data[at] for at in order.tolist()] if data else [], dtype=object)
    return from_arrow(table, whole.take(order), data=fields)


def _table(columns: Sequence[Column[EventRow]], rows: list[EventRow]) -> pa.Table:
    # The keys are the same for a whole span, so they are worked out for its first row alone.
    runs = [list(run) for _, run in groupby(rows, attrgetter("span"))]
    repeats, arrays = np.repeat(np.arange(len(runs)), np.array([len(run) for run in runs], int)), {}
    for column in columns:
        if column in KEYS:
            arrays[column.name] = pa.array([column.value(run[0]) for run in runs], ARROW_TYPES[column.kind]).take(
                repeats
            )
        elif column.name == "client_time":  # Stored as text.
            text = pa.array(list(map(column.value, rows)), pa.string())
            arrays[column.name] = text.cast(pa.timestamp("us", "UTC")).cast(pa.int64())
        else:
            arrays[column.name] = pa.array(list(map(column.value, rows)), ARROW_TYPES[column.kind])
    return pa.table(arrays)
