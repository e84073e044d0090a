"""Writes a frame to a file, whole or not at all, with its text still text."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from enum import IntEnum
from os import PathLike
from pathlib import Path

import pandas as pd

from oz_jupyter.analysis.frames.dataframe import TEXT
from oz_jupyter.core.errors import OzError
from oz_jupyter.features.project.limits import check_path
from oz_jupyter.files.atomic import atomic_write
from oz_jupyter.files.paths import path_in, write_files

# A spreadsheet may skip white space before the sign. A guard is guarded too, so that each can be taken off again.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_LONGEST_CELL = 32_767
_MOST_ROWS = 1_048_575


def file_path(path: object, suffixes: tuple[str, ...]) -> Path:
    """Return the absolute path that a user gave, or raise `OzError` unless it ends in one of the suffixes."""
    if not isinstance(path, str | PathLike) or Path(path).suffix.lower() not in suffixes:
        raise OzError(
            f"The file's name must end in {', '.join(suffixes)}, which gives its format. {str(path)!r} does not."
        )
    return path_in(Path(), path).absolute()


@contextmanager
def output_file(path: Path, *, private: bool = False) -> Iterator[Path]:
    """Yield a temporary file that replaces `path` once it is written. A failure is raised as an `OzError`."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(path, private=private) as temporary:
            yield temporary
    except OSError as error:
        raise OzError(
            f"Cannot write {path}: {error.strerror or error}. If it is open in a program, close it."
        ) from None


def write(frame: pd.DataFrame, path: Path) -> None:
    """Write a frame in the format that the path's suffix names."""
    with output_file(path) as partial:
        _WRITERS[path.suffix.lower()](frame, partial)


def new_folder(folder: object) -> Path:
    """Return the absolute path that a user gave, or raise `OzError` unless it is free or an empty folder."""
    if not isinstance(folder, str | PathLike):
        raise OzError(f'Name a folder to write to, such as "results". {folder!r} is not one.')
    target = path_in(Path(), folder).absolute()
    try:
        if target.exists() and any(target.iterdir()):
            raise OzError(f"{target} is not empty, so nothing was written. Name a new folder.")
    except OSError as error:
        raise OzError(f"Cannot write {error.filename}: {error.strerror}.") from None
    return target


def write_folder(folder: object, files: Mapping[str, bytes]) -> Path:
    """Write a project's files to a folder that is new or empty, and return its path."""
    target = new_folder(folder)
    for path in files:  # A log may come from anybody.
        check_path(path)
    try:
        target.mkdir(parents=True, exist_ok=True)
        write_files(target, files)
    except OSError as error:
        raise OzError(f"Cannot write {error.filename}: {error.strerror}.") from None
    return target


def _parquet(frame: pd.DataFrame, path: Path) -> None:
    _data_as_text(frame).to_parquet(path, index=False)


def _jsonl(frame: pd.DataFrame, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for row in _rows(frame):
            line = json.dumps(
                dict(zip(frame.columns, row, strict=True)), ensure_ascii=False, default=datetime.isoformat
            )
            # Some readers take these for the end of a line.
            file.write(re.sub("[\x85\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", line) + "\n")


class _Logical(IntEnum):
    """TRUE and FALSE, as R and spreadsheets write them. R takes Python's `True` for text."""

    FALSE = 0
    TRUE = 1

    def __str__(self) -> str:
        return self.name


def _csv(frame: pd.DataFrame, path: Path) -> None:
    def cell(value: object) -> object:
        if isinstance(value, bool):
            return _Logical(value)
        if isinstance(value, str):
            return f"'{value}" if _FORMULA.match(value) else value
        return value.isoformat(timespec="microseconds") if isinstance(value, datetime) else value

    with path.open("w", encoding="utf-8-sig", newline="") as file:  # Without the mark, Excel garbles accents.
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerows(map(cell, row) for row in (tuple(frame.columns), *_rows(_data_as_text(frame))))


def _xlsx(frame: pd.DataFrame, path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    if len(frame) > _MOST_ROWS:
        raise OzError(f"A sheet holds {_MOST_ROWS:,} rows, and this has {len(frame):,}. Export it as .parquet or .csv.")
    book, frame = Workbook(write_only=True), _fitted(_data_as_text(frame))
    sheet = book.create_sheet()
    sheet.freeze_panes = "A2"

    def cell(value: object) -> object:
        if not isinstance(value, str):
            return value.replace(tzinfo=None) if isinstance(value, datetime) else value
        text = WriteOnlyCell(sheet, value)
        text.data_type, text.quotePrefix = "s", True  # Also once somebody edits it.
        return text

    for row in (tuple(frame.columns), *_rows(frame)):
        sheet.append([cell(value) for value in row])
    book.save(path)


def _fitted(frame: pd.DataFrame) -> pd.DataFrame:
    """Return the frame with control characters escaped as Excel does, and long text split over more columns."""
    columns = {}
    for name, column in frame.items():
        if column.dtype != TEXT:
            columns[name] = column
            continue
        pieces = [[] if pd.isna(text) else _pieces(text) for text in column]
        for at in range(max([1, *map(len, pieces)])):
            cells = [parts[at] if at < len(parts) else None for parts in pieces]
            columns[f"{name}_{at + 1}" if at else name] = pd.Series(cells, column.index, object)
    return pd.DataFrame(columns)


def _pieces(text: str) -> list[str]:
    pieces = []
    while text:
        size = _LONGEST_CELL
        while (
            len((piece := _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text[:size])).encode("utf-16-le"))
            > 2 * _LONGEST_CELL
        ):
            size //= 2
        pieces.append(piece)
        text = text[size:]
    return pieces


def _data_as_text(frame: pd.DataFrame) -> pd.DataFrame:
    def dumped(column: Iterable[object]) -> list[str | None]:
        return [None if value is None else json.dumps(value, ensure_ascii=False) for value in column]

    data = {str(name): pd.array(dumped(values), TEXT) for name, values in frame.items() if values.dtype == object}
    return frame.assign(**data)


def _rows(frame: pd.DataFrame) -> Iterator[tuple[object, ...]]:
    """Return the rows as Python's own values, with None for a missing one."""
    columns = (
        [None if gap else value for value, gap in zip(own.tolist(), own.isna(), strict=True)]
        for _, own in frame.items()
    )
    return zip(*columns, strict=True)


_WRITERS: dict[str, Callable[[pd.DataFrame, Path], None]] = {
    ".parquet": _parquet,
    ".csv": _csv,
    ".xlsx": _xlsx,
    ".jsonl": _jsonl,
}
SUFFIXES = tuple(_WRITERS)
