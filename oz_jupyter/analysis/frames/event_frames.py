"""Makes the frames that have a row for each event, one session at a time."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, cast

import numpy as np
import pandas as pd
import pyarrow as pa

from oz_jupyter.analysis.frames.columns.events import SPANS, EventRun, Span, event_runs
from oz_jupyter.analysis.frames.dataframe import ARROW_TYPES, from_arrow
from oz_jupyter.analysis.frames.derived import DerivedRows
from oz_jupyter.analysis.frames.row_cache import COUNTED, ORDER
from oz_jupyter.core.columns import FrameTable
from oz_jupyter.log.gc_pause import gc_paused
from oz_jupyter.log.reading import OWN
from oz_jupyter.progress import counted

_AT_ONCE = 5_000


@gc_paused()
def event_frame(
    derived: DerivedRows,
    table: FrameTable[EventRun],
    sessions: Collection[str],
    kinds: Sequence[str] | None = None,
    choose: Callable[[Iterable[EventRun]], Iterable[EventRun]] = iter,
) -> pd.DataFrame:
    """Return a frame of these sessions' events of these kinds. `choose` picks from each session's runs."""
    spans = defaultdict[str, list[Span]](list, {OWN: [Span()]})
    for row in derived.of(SPANS).to_pylist():
        spans[row["session"]].append(Span(seq=row.pop(ORDER), counted=row.pop(COUNTED), **row))
    values: dict[str, list[Any]] = {column.name: [] for column in table.columns}
    parts = []
    for name in counted(sessions, "session"):
        events = derived.log.stored(0, derived.study.position, only=kinds, among=[name])
        for run in choose(event_runs(derived.log, events, spans[name])):
            for column in table.columns:
                values[column.name] += cast(Iterable[object], column.value(run))
        if len(values["seq"]) > _AT_ONCE:
            parts.append(_emptied(table, values))
    whole = pa.concat_tables([*parts, _emptied(table, values)])
    order, data = np.argsort(whole["seq"].to_numpy(), kind="stable"), values.get("data")
    fields = pd.Series([data[at] for at in order.tolist()] if data else [], dtype=object)
    return from_arrow(table, whole if (np.diff(order) > 0).all() else whole.take(order), data=fields)


def _emptied(table: FrameTable[EventRun], values: dict[str, list[Any]]) -> pa.Table:
    """Move the values into a table, which takes far less memory. Only `data` stays."""
    arrays = {}
    for column in (column for column in table.columns if column.kind != "data"):
        own, values[column.name] = values[column.name], []
        if column.name == "client_time":  # Stored as text.
            arrays[column.name] = pa.array(own, pa.string()).cast(pa.timestamp("us", "UTC")).cast(pa.int64())
        else:
            arrays[column.name] = pa.array(own, ARROW_TYPES[column.kind])
    return pa.table(arrays)
