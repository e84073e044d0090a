"""Makes DataFrames, with the same dtypes whatever they are made from."""

import json
from collections.abc import Iterable, Sequence
from copy import deepcopy
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from oz_jupyter.core.columns import ColumnKind, FrameTable, R
from oz_jupyter.log.gc_pause import gc_paused

# Missing text is NaN, as in pandas' own default, so that comparing it gives False and not an error.
TEXT = pd.StringDtype("pyarrow", na_value=float("nan"))
DTYPES: dict[ColumnKind, Any] = {
    "text": TEXT,
    "int": "int64",
    "int?": "Int64",
    "float": "float64",
    "bool": "bool",
    "bool?": "boolean",
    "time": "datetime64[us, UTC]",
    "data": "object",
}
ARROW_TYPES: dict[ColumnKind, pa.DataType] = {
    "text": pa.large_string(),
    "int": pa.int64(),
    "int?": pa.int64(),
    "float": pa.float64(),
    "bool": pa.bool_(),
    "bool?": pa.bool_(),
    "time": pa.int64(),
    "data": pa.large_string(),
}
"""A time is in microseconds since 1970, and data is JSON."""


@gc_paused()
def frame(table: FrameTable[R], rows: Iterable[R]) -> pd.DataFrame:
    """Return a DataFrame with the table's declared columns, and a line for each row."""
    listed, columns = list(rows), {}
    for column in table.columns:
        values = [column.value(row) for row in listed]
        # A copy of data, so that changing a cell of one frame does not change the next.
        columns[column.name] = pd.Series(
            deepcopy(values) if column.kind == "data" else values, dtype=DTYPES[column.kind]
        )
    return pd.DataFrame(columns)


def from_arrow(table: FrameTable[Any], rows: pa.Table, **ready: object) -> pd.DataFrame:
    """Return a DataFrame with the table's declared columns. `ready` has those that `rows` lacks."""
    columns = {
        column.name: ready[column.name] if column.name in ready else _series(rows[column.name], column.kind)
        for column in table.columns
    }
    return pd.DataFrame(columns, copy=False)


def typed(rows: Iterable[Sequence[object]], **kinds: ColumnKind) -> pd.DataFrame:
    """Return a DataFrame with these columns, which has the same dtypes when it is empty."""
    columns = list(zip(*rows, strict=True)) or [() for _ in kinds]
    pairs = zip(kinds.items(), columns, strict=True)
    return pd.DataFrame({name: pd.Series(values, dtype=DTYPES[kind]) for (name, kind), values in pairs})


def _series(values: pa.ChunkedArray, kind: ColumnKind) -> object:
    """Return a column for pandas, which shares nothing with `values` that the caller could change."""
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
