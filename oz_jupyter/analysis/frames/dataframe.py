"""Makes a DataFrame of a table's rows."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from typing import Any

import pandas as pd

from oz_jupyter.analysis.frames.columns.column import FrameTable, R
from oz_jupyter.core.columns import ColumnKind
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


def typed(rows: Iterable[Sequence[object]], **kinds: ColumnKind) -> pd.DataFrame:
    """Return a DataFrame with these columns, which has the same dtypes when it is empty."""
    columns = list(zip(*rows, strict=True)) or [() for _ in kinds]
    pairs = zip(kinds.items(), columns, strict=True)
    return pd.DataFrame({name: pd.Series(values, dtype=DTYPES[kind]) for (name, kind), values in pairs})
