"""Reads canned replies from a spreadsheet."""

from pathlib import Path

from oz_jupyter.files.paths import path_in
from oz_jupyter.files.table import read_table
from oz_jupyter.model.errors import OzError
from oz_jupyter.model.record import build
from oz_jupyter.model.settings.canned import Canned

_COLUMNS = {
    "reply": ("reply", "text", "replies", "response", "answer"),
    "name": ("name", "title", "label"),
    "task": ("task", "task name", "task id", "for task"),
}


def read_canned(study: Path, file: str) -> tuple[Canned, ...]:
    """Return the canned replies in a spreadsheet of the study."""
    rows = read_table(path := path_in(study, file), _COLUMNS)
    if not rows:
        raise OzError(f"{path} has no reply under its headings.")
    return tuple(
        build(Canned, {"text": row["reply"], "name": row.get("name", ""), "task": row.get("task") or None})
        for row in rows
    )
