"""Parses a file into rows of cells, once for each delimiter or sheet. `table.py` picks by the headings."""

import csv
import io
import re
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import Literal, NamedTuple

from oz_jupyter.core.errors import OzError
from oz_jupyter.files.text import read_text

_DELIMITERS = ",;\t|"
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')
"""How some programs write 007, so that Excel keeps its zeros."""


class Grid(NamedTuple):
    """One reading of a file as rows of cells, before any heading has been found."""

    rows: list[tuple[int, list[str]]]
    """Those that are not blank, each with its line."""
    fault: str | None = None
    """Why it could not be read to its end."""
    sheet: str | None = None
    """Its name, if the file is a workbook."""


def grids_of(path: Path) -> list[Grid]:
    try:
        with path.open("rb") as file:
            start = file.read(4)
        if start == b"PK\x03\x04":
            return _sheets(path)
        if start == b"\xd0\xcf\x11\xe0" or path.suffix.lower() in (".ods", ".numbers"):
            raise OzError(f"Save {path} as .xlsx or .csv, with no password.")
        text = read_text(path).rstrip("\x00\x1a")
    except OSError as error:
        raise OzError(f"Cannot read {path}: {error.strerror}. Paths start from the study's folder.") from None
    if text.lstrip().startswith("```"):  # Pasted from Markdown. The opening line passes for a title.
        text = text.rstrip().removesuffix("\n```")
    csv.field_size_limit(max(csv.field_size_limit(), min(len(text), 2**31 - 1)))
    declared = re.match(r'"?sep=([^"\n])"?\n', text, re.IGNORECASE)
    return [_delimited(path, text, delimiter) for delimiter in (declared[1] if declared else _DELIMITERS)]


def _delimited(path: Path, text: str, delimiter: str) -> Grid:
    # A space after each delimiter is the file's manner, and anywhere else it is part of a cell.
    line = next((row for row in text[:5000].split("\n") if delimiter in row.rstrip(f"{delimiter} ")), "")
    spaced = line.count(delimiter) == line.count(f"{delimiter} ") > 0
    grid = _parsed(path, text, delimiter, spaced, quoted=True)
    # Many programs write a TSV with no quoting at all, so a quote in one may be just a quote.
    return _parsed(path, text, delimiter, spaced, quoted=False) if grid.fault and delimiter == "\t" else grid


def _parsed(path: Path, text: str, delimiter: str, spaced: bool, *, quoted: bool) -> Grid:
    quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=spaced, strict=True, quoting=quoting)
    rows, line = [], 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                rows.append((line, [kept[1] if (kept := _KEPT_AS_TEXT.fullmatch(cell)) else cell for cell in cells]))
            line = reader.line_num + 1
    except csv.Error:
        cure = 'Put the whole cell between quotes, and write each quote inside it twice ("").'
        return Grid(rows, f"Line {line} of {path} opens a quote that does not close where its cell ends. {cure}")
    return Grid(rows)


def _sheets(path: Path) -> list[Grid]:
    from openpyxl import load_workbook

    content, sheets = path.read_bytes(), {}
    try:
        # Streamed, or one stray cell in the far corner would make billions of empty ones.
        book = load_workbook(io.BytesIO(content), data_only=True, read_only=True)
        for sheet in (candidate for candidate in book.worksheets if candidate.sheet_state == "visible"):
            sheet.reset_dimensions()
            rows = ((line, row) for line, row in enumerate(sheet.iter_rows(), 1) if row)
            sheets[sheet.title] = [(line, [(cell.value, cell.number_format) for cell in row]) for line, row in rows]
    except Exception:  # openpyxl has no error of its own, and damage can raise any.
        raise OzError(f"{path} is damaged, or not a workbook. Save it as .xlsx or .csv.") from None
    return [
        _squared(name, [(line, [_shown(*cell) for cell in row]) for line, row in rows]) for name, rows in sheets.items()
    ]


def _squared(sheet: str, rows: list[tuple[int, list[str]]]) -> Grid:
    filled = [(line, cells) for line, cells in rows if any(cell.strip() for cell in cells)]
    width = max((len(cells) for _, cells in filled), default=0)
    return Grid([(line, cells + [""] * (width - len(cells))) for line, cells in filled], sheet=sheet)


def _shown(value: object, number_format: str) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case int() | float() if value % 1 == 0:
            return str(int(value)).zfill(len(number_format) if re.fullmatch("0+", number_format) else 0)
        case datetime():
            return (
                value.date().isoformat() if value.time() == time() and "h" not in number_format.lower() else str(value)
            )
        case timedelta():  # As a number, it could be taken for minutes.
            minutes, seconds = divmod(value.total_seconds(), 60)
            return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
    text = str(value).replace("_x000D_\n", "\n").replace("\r\n", "\n")
    return re.sub(r"_x(00[0-9A-Fa-f]{2})_", lambda found: chr(int(found[1], 16)), text)
