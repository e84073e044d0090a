"""Reads a log from any process, with or without an engine, and changes nothing."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from oz_jupyter.log.format import COLUMNS, LOG_FILE, from_row, study_id, unreadable
from oz_jupyter.model.errors import OzError
from oz_jupyter.model.events import Event

# Rows are fetched a chunk at a time, so that a slow reader never holds up an erasure's checkpoint.
_CHUNK = 5_000


class LogReader:
    def __init__(self, folder: Path) -> None:
        self._path = folder / LOG_FILE
        with self._connect() as db:
            self.study = study_id(db, self._path)

    def events(self, after: int = 0) -> Iterator[Event]:
        """The events that follow a position, in order."""
        with self._connect() as db:
            if study_id(db, self._path) != self.study:
                raise OzError(f"{self._path.parent} now holds another study. Open it again.")
            query = f"SELECT {COLUMNS} FROM events WHERE seq > ? ORDER BY seq LIMIT {_CHUNK}"
            while self.study and (rows := db.execute(query, (after,)).fetchall()):
                for row in rows:
                    try:
                        event = from_row(row)
                    except ValueError:
                        raise unreadable(self._path, f"event {row[0]} is malformed") from None
                    yield event
                after = rows[-1][0]

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        if not self._path.is_file():
            raise OzError(f"{self._path.parent} holds no {LOG_FILE}. Give the folder that oz.Study(folder) was given.")
        try:
            with ExitStack() as stack:
                db = stack.enter_context(closing(sqlite3.connect(f"{self._path.as_uri()}?mode=ro", uri=True)))
                try:
                    db.execute("PRAGMA user_version")
                except sqlite3.OperationalError as error:
                    if not error.sqlite_errorname.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN")):
                        raise
                    db = stack.enter_context(self._copy())
                yield db
        except (sqlite3.Error, OSError) as error:
            raise unreadable(self._path, error) from None

    @contextmanager
    def _copy(self) -> Iterator[sqlite3.Connection]:
        """An unclosed log has its last events in a journal, which SQLite reads only in a writable folder."""
        with tempfile.TemporaryDirectory() as scratch:
            for suffix in ("", "-wal", "-journal"):
                source = self._path.with_name(LOG_FILE + suffix)
                if source.exists():
                    shutil.copyfile(source, Path(scratch, source.name))
            with closing(sqlite3.connect(Path(scratch, LOG_FILE))) as db:
                yield db
