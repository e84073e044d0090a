"""Finds the rows in a damaged SQLite file, whatever has become of its header and of the pages that lead to them.

SQLite does the parsing. A scratch copy is given a new first page, which declares one wide table on the second, and each
page that looks like a table's leaf is put there in turn.
"""
# SQLite's own `.recover` is out of reach: Python's sqlite3 and APSW 3.55 lack it, and in the `sqlite3` programs of
# Debian 12 and conda-forge (3.53) it fails even on a healthy log.

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from oz_jupyter.log.journal import PAGE_SIZES, USUAL_PAGE, committed_pages

_MAGIC = b"SQLite format 3\0"
_TABLE_LEAF = b"\x0d"


def rows_in(path: Path, width: int) -> Iterator[tuple[object, ...]]:
    """Yield each row's number and its first `width` values, from every table. The file itself is only copied."""
    with TemporaryDirectory() as scratch:
        copy = Path(shutil.copyfile(path, Path(scratch, "copy")))
        with copy.open("r+b") as file:
            header = file.read(18)
            size = int.from_bytes(header[16:]) if header.startswith(_MAGIC) else 0
            size = size if size in PAGE_SIZES else USUAL_PAGE
            for number, page in committed_pages(path).items():
                file.seek((number - 1) * size)
                file.write(page)
        yield from _leaf_rows(copy, size, width)


def rows_on(pages: list[bytes], width: int) -> Iterator[tuple[object, ...]]:
    """Yield the same for loose pages. A row is left out if those values run on into another page."""
    with TemporaryDirectory() as scratch:
        (copy := Path(scratch, "copy")).write_bytes(b"".join([pages[0], *pages]))
        yield from _leaf_rows(copy, len(pages[0]), width)


def _leaf_rows(copy: Path, size: int, width: int) -> Iterator[tuple[object, ...]]:
    pages = max(2, -(-copy.stat().st_size // size))
    with copy.open("r+b", buffering=0) as file:
        file.write(_first_page(copy.with_name("blank"), size, width))
        file.truncate(pages * size)
        for number in range(1, pages):
            file.seek(number * size)
            if (page := file.read(size)).startswith(_TABLE_LEAF):
                file.seek(size)
                file.write(page)
                yield from _rows(copy)


def _first_page(blank: Path, size: int, width: int) -> bytes:
    with closing(sqlite3.connect(blank)) as db:
        db.execute(f"PRAGMA page_size = {size}")
        db.execute("PRAGMA auto_vacuum = NONE")
        db.execute(f"CREATE TABLE found ({', '.join(f'c{at}' for at in range(width))})")
    page = bytearray(blank.read_bytes()[:size])
    page[28:32] = bytes(4)  # With no count of pages, SQLite goes by the file's length.
    return bytes(page)


def _rows(copy: Path) -> list[tuple[object, ...]]:
    rows: list[tuple[object, ...]] = []
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(f"{copy.as_uri()}?immutable=1", uri=True)) as db:
        db.text_factory = lambda raw: raw.decode(errors="replace")
        for (number,) in db.execute("SELECT rowid FROM found").fetchall():
            with suppress(sqlite3.DatabaseError):  # A long row runs on into other pages, which may be lost.
                rows += db.execute("SELECT rowid, * FROM found WHERE rowid = ?", (number,)).fetchall()
    return rows
