"""The one reader of the tables that people bring: CSV, TSV or xlsx, as they are really saved. Every cell is text."""

import re
from collections.abc import Mapping, Sequence
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.names import name_key
from oz_jupyter.files.table_parsing import Grid, grids_of

Columns = Mapping[str, Sequence[str]]
"""The headings by which each column is found, the likeliest first. The first column is required."""
TableRow = tuple[str, dict[str, str]]
"""The line that it starts on, worded to follow "Line" in a message, and its cells by column."""
_HEADER_WITHIN = 20


class _Header(NamedTuple):
    grid: Grid
    at: int
    places: dict[str, int]

    @property
    def cells(self) -> list[str]:
        return self.grid.rows[self.at][1]

    @property
    def width(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)


class ParsedTable(NamedTuple):
    """A CSV file, or one sheet of a workbook."""

    path: Path
    sheet: str | None
    """Its name, if the workbook has several."""
    columns: frozenset[str]
    """Those that it has. None, if no heading of the required column was found."""
    rows: list[TableRow]
    unread: dict[str, list[str]]
    """The filled cells of every other column, by heading."""

    @property
    def title(self) -> str:
        """The table's name in an error message."""
        return f"The sheet {self.sheet!r} of {self.path}" if self.sheet else str(self.path)

    def refuse_unread(self, words: str, cure: str) -> None:
        """Raise if a column that would be passed over has one of these words, a pattern, in its heading."""
        for heading in self.unread:
            if re.search(rf"\b(?:{words})\b", plain_heading(heading)):
                raise OzError(
                    f"{self.title} has a column headed {heading[:100]!r}, which Oz does not know. {cure} "
                    "If it is something else, delete it or give it another heading."
                )


def read_table(path: Path, columns: Columns) -> list[dict[str, str]]:
    """Return the rows that have something in the first column, with no space around their cells."""
    required, headings = next(iter(columns.items()))
    rows = ({name: cell.strip() for name, cell in row.items()} for _, row in read_rows(path, columns))
    filled = (row for row in rows if row[required])
    # Over a single column, a title such as "Participants" passes for the heading, and the real one comes next.
    return list(dropwhile(lambda row: plain_heading(row[required]) in headings, filled))


def read_rows(path: Path, columns: Columns) -> list[TableRow]:
    """Return each row that has something in one of these columns, as it is."""
    return [row for table in read_list(path, columns) for row in table.rows]


def read_list(path: Path, columns: Columns) -> list[ParsedTable]:
    """Return the tables that make one list: a workbook's sheets continue it, unless they only repeat its rows."""
    required, tables = next(iter(columns)), list[ParsedTable]()
    for table in sorted(read_tables(path, columns), key=lambda candidate: -len(candidate.columns)):
        earlier = [row for kept in tables for _, row in kept.rows]
        repeats = {tuple(name_key(row.get(name, "").strip()) for name in table.columns) for row in earlier}
        own = {tuple(name_key(row[name].strip()) for name in table.columns) for _, row in table.rows}
        if not table.columns or (tables and own <= repeats):
            continue
        names = {name_key(row[required].strip()) for row in earlier} - {""}
        shared = any(name_key(row[required].strip()) in names for _, row in table.rows)
        if tables and (shared or table.columns != tables[0].columns):
            raise OzError(
                f"{table.title} may or may not continue the sheet {tables[0].sheet!r}: it has "
                f"{'some of the same entries' if shared else 'other columns'}. Put them on one sheet, or hide one."
            )
        tables.append(table)
    return tables


def read_tables(path: Path, columns: Columns) -> list[ParsedTable]:
    """Return a table for each visible sheet, or the one that a text file holds. At least one has the headings."""
    required, headings = next(iter(columns.items()))
    grids = [grid for grid in grids_of(path) if grid.rows or grid.fault]
    found = [_header(grid, columns) for grid in grids]
    if not (headers := [header for header in found if header]):
        raise OzError(
            f"{path} has no column headed {' or '.join(headings)}. Put that heading above the {required} column."
        )
    best = max(headers, key=lambda header: (len(header.places), len(header.cells)))
    if best.grid.sheet is None or len(grids) == 1:
        return [_table(path, None, best)]
    tables = []
    for grid, header in zip(grids, found, strict=True):
        if header and (header is best or not _explains_headings(header, columns)):
            if (table := _table(path, grid.sheet, header)).rows:
                tables.append(table)
        else:
            cells = zip(*(cells for _, cells in grid.rows), strict=True)
            unread = {str(at): _filled(column) for at, column in enumerate(cells)}
            tables.append(ParsedTable(path, grid.sheet, frozenset(), [], unread))
    return tables


def _table(path: Path, sheet: str | None, header: _Header) -> ParsedTable:
    if header.grid.fault:
        raise OzError(header.grid.fault)
    table, plain = ParsedTable(path, sheet, frozenset(header.places), [], {}), list(map(plain_heading, header.cells))
    for at in header.places.values():
        if plain.count(plain[at]) > 1:
            raise OzError(f"{table.title} has two columns headed {header.cells[at].strip()!r}. Rename one.")
    others = [at for at, heading in enumerate(plain) if heading and at not in header.places.values()]
    for line, cells in header.grid.rows[header.at + 1 :]:
        if any(cell.strip() for cell in cells[len(plain) :]):
            raise OzError(f"Line {line} of {path} has more cells than headings. Put text with a comma between quotes.")
        row = {name: cells[at] if at < len(cells) else "" for name, at in header.places.items()}
        repeated = all(_same(row[name], header.cells[at]) for name, at in header.places.items())
        if any(cell.strip() for cell in row.values()) and not repeated:
            table.rows.append((f"{line} on the sheet {sheet!r}" if sheet else str(line), row))
            for at in others:
                if filled := _filled(cells[at : at + 1]):
                    table.unread.setdefault(header.cells[at].strip(), []).extend(filled)
    return table


def _filled(cells: Sequence[str]) -> list[str]:
    return [text for cell in cells if (text := cell.strip())]


def _explains_headings(header: _Header, columns: Columns) -> bool:
    """Return whether this is a sheet of notes that lists the headings one below another."""
    (required, at), *others = header.places.items()
    listed = {plain_heading(cells[at][:100]) for _, cells in header.grid.rows[:_HEADER_WITHIN]}
    return not others and any(listed & set(names) for name, names in columns.items() if name != required)


def _header(grid: Grid, columns: Columns) -> _Header | None:
    best = None
    for at, (_, cells) in enumerate(grid.rows[:_HEADER_WITHIN]):
        plain = [plain_heading(cell[:100]) for cell in cells]
        named = {
            name: next((heading for heading in names if heading in plain), None) for name, names in columns.items()
        }
        header = _Header(grid, at, {name: plain.index(heading) for name, heading in named.items() if heading})
        # A title can be one of the headings' words, such as "Participants".
        better = best is None or len(header.places) > len(best.places) or best.width == 1 < header.width
        if next(iter(columns)) in header.places and better:
            best = header
    return best


def _same(cell: str, heading: str) -> bool:
    """Return whether a cell repeats its heading, perhaps with a byte order mark, as in files that were joined."""
    return cell.strip('\ufeff" ').casefold() == heading.strip('\ufeff" ').casefold()


def plain_heading(heading: str) -> str:
    return re.sub(r"[\W_]+", " ", name_key(heading)).strip()
