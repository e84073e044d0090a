"""The one reader of the tables that people bring: CSV, TSV or xlsx, as they are really saved. Every cell is text."""

import csv
import io
import re
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from oz_jupyter.files.text import read_text
from oz_jupyter.model.errors import OzError

_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 20


def read_table(path: Path, columns: Mapping[str, Sequence[str]]) -> list[dict[str, str]]:
    """The rows, with these columns, each found by one of its headings. Rows that lack the first are left out."""
    try:
        grids = _sheets(path) if zipfile.is_zipfile(path) else _delimited(path)
    except OSError as error:
        raise OzError(f"Cannot read {path}: {error.strerror}. Paths start from the study's folder.") from None
    required, headings = next(iter(columns.items()))
    readings = [found for grid in grids if (found := _with_header(grid, columns))]
    if not readings:
        raise OzError(f"{path} has no column headed {' or '.join(headings)}. Put that heading above the {required}s.")
    places, header, rows = max(readings, key=lambda reading: len(reading[1]))
    for number, row in rows:
        if any(cell.strip() for cell in row[len(header) :]):
            raise OzError(f"Row {number} of {path} has more cells than headings. Put text with a comma between quotes.")
    records = [{name: row[at].strip() if at < len(row) else "" for name, at in places.items()} for _, row in rows]
    return [record for record in records if record[required] and _plain(record[required]) not in headings]


Grid = list[list[str]]


def _with_header(
    grid: Grid, columns: Mapping[str, Sequence[str]]
) -> tuple[dict[str, int], list[str], list[tuple[int, list[str]]]] | None:
    for start, row in enumerate(grid[:_HEADER_WITHIN], 1):
        plain = list(map(_plain, row))
        places = {
            name: plain.index(found[0])
            for name, names in columns.items()
            if (found := [each for each in names if each in plain])
        }
        if next(iter(columns)) in places:
            return places, row, list(enumerate(grid[start:], start + 1))
    return None


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]+", " ", heading).strip().casefold()


def _delimited(path: Path) -> list[Grid]:
    """As read with each delimiter, since only the headings tell which is right."""
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise OzError(f"Save {path} as .xlsx or .csv.")
    text = read_text(path)
    try:
        return [list(csv.reader(io.StringIO(text), delimiter=each, skipinitialspace=True)) for each in _DELIMITERS]
    except csv.Error as error:
        raise OzError(f"{path} is not a table: {error}.") from None


def _sheets(path: Path) -> list[Grid]:
    from openpyxl import load_workbook

    try:
        book = load_workbook(io.BytesIO(path.read_bytes()), data_only=True)
    except (KeyError, ValueError, zipfile.BadZipFile):
        raise OzError(f"Save {path} as .xlsx or .csv.") from None
    shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    return [
        [["" if cell is None else str(cell).replace("_x000D_", "") for cell in row] for row in sheet.values]
        for sheet in shown
    ]
