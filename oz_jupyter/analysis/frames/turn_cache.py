"""`turns()` for a log of any length: the digest, and on top of it the sessions that have changed since."""

import io
import json
import threading
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from oz_jupyter.analysis.frames.columns.turns import TURNS
from oz_jupyter.analysis.frames.dataframe import TEXT
from oz_jupyter.analysis.frames.digest import edition, rows_since
from oz_jupyter.analysis.frames.follower import Follower
from oz_jupyter.core.columns import ColumnKind
from oz_jupyter.features.procedure.design.procedure import PRACTICE
from oz_jupyter.features.procedure.inclusion import Inclusion, SessionSummary
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.log.digest import DigestRow, SessionLine, TurnLine
from oz_jupyter.log.gc_pause import gc_paused

_TYPES = {
    "text": pa.large_string(),
    "data": pa.large_string(),
    "float": pa.float64(),
    "bool": pa.bool_(),
    "bool?": pa.bool_(),
}
_SCHEMA = pa.schema(
    [("seq", pa.int64()), *((column.name, _TYPES.get(column.kind, pa.int64())) for column in TURNS.columns)]
)
_FEW_SESSIONS = 40
"""With more than these to catch up on, one pass over the log is quicker than one for each."""
_MOST_CHUNKS = 200


class TurnCache:
    """Keeps `turns()` as an Arrow table, and updates only the rows that change."""

    def __init__(self, whole: Follower) -> None:
        self._whole = whole
        self._followers: dict[str, Follower] = {}
        self._lock = threading.Lock()
        self._position = -1
        self._about: dict[str, SessionSummary] = {}
        self._table = _SCHEMA.empty_table()
        self._chosen: dict[Inclusion, pa.Table] = {}
        self._left_out: dict[Inclusion, set[str]] = {}

    def frame(self, inclusion: Inclusion) -> pd.DataFrame:
        with self._lock:
            self._catch_up()
            if inclusion not in self._chosen:
                self._left_out[inclusion] = set(inclusion.reasons(self._about))
                self._chosen[inclusion] = self._choose(self._table, inclusion)
            table = self._chosen[inclusion]
        return pd.DataFrame(
            {column.name: _series(table[column.name], column.kind) for column in TURNS.columns}, copy=False
        )

    @gc_paused()
    def _catch_up(self) -> None:
        source, position, unknown = self._whole.source, self._position, list[str]()
        if position < 0:
            digest = source.digest(edition())
            position, unknown = digest.position, [name for name, about in digest.sessions.items() if about is None]
            self._about = {name: _summary(about) for name, about in digest.sessions.items() if about}
            self._table = _parsed(digest.lines)
        last, changed = source.changed_sessions(position, without=FEATURES.unfolded)
        rows: list[DigestRow] = []
        stale = {*changed, *unknown}
        for name in stale:
            many = len(stale) > _FEW_SESSIONS
            follower = self._whole if many else self._followers.setdefault(name, Follower(source, name))
            with follower.now() as state:
                rows += rows_since(state.sessions[name], position)
        self._patch(rows)
        self._position = last

    def _patch(self, rows: list[DigestRow]) -> None:
        about = {row.session: _summary(row.line) for row in rows if isinstance(row, SessionLine)}
        if not about.items() <= self._about.items():
            self._about |= about
            # One session can change who else counts, as the first participant does for the pilots.
            same = (
                inclusion
                for inclusion in self._chosen
                if self._left_out[inclusion] == inclusion.reasons(self._about).keys()
            )
            self._chosen = {inclusion: self._chosen[inclusion] for inclusion in same}
        if lines := [row.line for row in rows if isinstance(row, TurnLine)]:
            patch = _parsed(lines)
            self._table = _merged(self._table, patch)
            if not pc.all(patch["counted"]).as_py():  # Merging adds and replaces rows, but takes none away.
                self._chosen = {}
            self._chosen = {
                inclusion: _merged(old, self._choose(patch, inclusion)) for inclusion, old in self._chosen.items()
            }

    def _choose(self, table: pa.Table, inclusion: Inclusion) -> pa.Table:
        unwanted = pc.is_in(table["session"], pa.array(list(self._left_out[inclusion]), pa.large_string()))
        if not inclusion.takes_block(PRACTICE):
            unwanted = pc.or_(unwanted, pc.equal(table["block"], PRACTICE))
        if not inclusion.takes_block(None, counted=False):
            unwanted = pc.or_(unwanted, pc.invert(table["counted"]))
        return table.filter(pc.invert(unwanted)) if pc.any(unwanted).as_py() else table


def _summary(line: str) -> SessionSummary:
    return SessionSummary(*json.loads(line))


def _parsed(lines: Sequence[str]) -> pa.Table:
    if not lines:
        return _SCHEMA.empty_table()
    text = "\n".join(lines).encode()
    reading = pa.json.ReadOptions(use_threads=False, block_size=min(len(text) + 1, 2**30))
    table = pa.json.read_json(io.BytesIO(text), reading, pa.json.ParseOptions(explicit_schema=_SCHEMA))
    order = table["seq"].to_numpy()
    return table if (np.diff(order) > 0).all() else table.take(np.argsort(order))


def _merged(table: pa.Table, patch: pa.Table) -> pa.Table:
    """Return the table with the patch's rows added or replaced. Rows before the first change are not copied."""
    if not len(patch):
        return table
    old, new = table["seq"].to_numpy(), patch["seq"].to_numpy()
    cut = int(np.searchsorted(old, new[0]))
    if len(kept := cut + np.flatnonzero(~np.isin(old[cut:], new))):
        both = pa.concat_tables([table.slice(cut).take(kept - cut), patch])
        patch = both.take(np.argsort(both["seq"].to_numpy()))
    merged = pa.concat_tables([table.slice(0, cut), patch])
    return merged.combine_chunks() if merged["seq"].num_chunks > _MOST_CHUNKS else merged


def _series(values: pa.ChunkedArray, kind: ColumnKind) -> object:
    """Return a column for pandas, which shares nothing with the cache that the caller could change."""
    match kind:
        case "text":
            return TEXT.__from_arrow__(values)  # type: ignore[attr-defined]
        case "int?" | "bool?":
            masked = pd.arrays.IntegerArray if kind == "int?" else pd.arrays.BooleanArray
            return masked(np.array(values.fill_null(0 if kind == "int?" else False)), np.array(values.is_null()))
        case "time":
            ticks = np.array(values.fill_null(np.iinfo(np.int64).min))
            return pd.DatetimeIndex(ticks, dtype="datetime64[us, UTC]", copy=False).array
        case "data":
            data = np.empty(len(values), object)
            if values.null_count < len(values):
                for at, text in zip(np.flatnonzero(values.is_valid()), values.drop_null().to_pylist(), strict=True):
                    data[at] = json.loads(text)
            return pd.Series(data, dtype=object, copy=False)
    array = values.to_numpy()
    return array if array.flags.writeable else array.copy()
