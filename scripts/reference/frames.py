"""Writes the page that explains every column."""

from collections.abc import Iterable
from typing import Any

from oz_jupyter.analysis.frames.dataframe import DTYPES
from oz_jupyter.analysis.frames.tables import TABLES
from oz_jupyter.core.columns import Column
from oz_jupyter.features.procedure.placement import keys
from scripts.reference.markdown import page, table

_PREFACE = """A frame is a pandas DataFrame, such as `study.turns()`. This page explains every column.
`study.codebook()` gives the same as a frame, with your study's scales.
[The data](data.md) says which rows a frame has.

These keys mean the same in every frame. `block` can be missing, where a row may belong to no block."""


def frames_page() -> str:
    """Return `frames.md`."""
    shared = {(key.name, key.meaning) for key in keys()}
    blocks = [_PREFACE, _columns(keys())]
    for frame in TABLES:
        named = ", ".join(f"`{column.name}`" for column in frame.columns if (column.name, column.meaning) in shared)
        blocks += [f"## `{frame.name}()`", f"One row is {frame.row}." + (f" Keys: {named}." if named else "")]
        blocks.append(_columns(column for column in frame.columns if (column.name, column.meaning) not in shared))
    return page("The frames", blocks)


def _columns(columns: Iterable[Column[Any]]) -> str:
    rows = ((f"`{column.name}`", f"`{DTYPES[column.kind]}`", column.meaning) for column in columns)
    return table(("Column", "Type", "Meaning"), rows)
