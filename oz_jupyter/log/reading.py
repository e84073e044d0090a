"""Reads a log from any process, with or without an engine, and changes nothing."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from itertools import chain
from pathlib import Path

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import Event
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.log import digest
from oz_jupyter.log.format import COLUMNS, LOG_FILE, MALFORMED, WORK_IN_PROGRESS, from_row, study_id, unreadable
from oz_jupyter.log.journal import dropped_transactions
from oz_jupyter.log.pages import rows_on

# Rows are fetched a chunk at a time, so that a slow reader never holds up an erasure's checkpoint.
_CHUNK = 5_000


class LogReader:
    """Reads the log in a study's folder. Each call sees what has been committed by then."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._path = folder / LOG_FILE
        with self._connect() as db:
            self.study = study_id(db, self._path)

    def events(
        self,
        after: int = 0,
        until: int | None = None,
        *,
        only: Sequence[str] | None = None,
        without: Sequence[str] = (),
        session: str | None = None,
    ) -> Iterator[Event]:
        """Yield the events after a position, in order. With `session`, only that session's and the study's own."""
        kinds, negation = (without, "NOT") if only is None else (only, "")
        where = f"seq > :after AND seq <= :until AND kind {negation} IN ({_quoted(kinds)})"
        query = f"SELECT {COLUMNS} FROM events WHERE {where}"
        if session is not None:
            query = f"{query} AND session = :session UNION ALL {query} AND session IS NULL"
        query, given = (
            f"{query} ORDER BY seq LIMIT {_CHUNK}",
            {"until": 2**62 if until is None else until, "session": session},
        )
        with self._open() as db:
            while self.study and (rows := db.execute(query, given | {"after": after}).fetchall()):
                for row in rows:
                    try:
                        event = from_row(row)
                    except MALFORMED:
                        raise unreadable(self._path, f"event {row[0]} is malformed") from None
                    yield event
                after = rows[-1][0]
                if len(rows) < _CHUNK:
                    return

    def last(self) -> int:
        """Return the position of the last event, or 0."""
        with self._open() as db:
            return _last(db) if self.study else 0

    def changed_sessions(self, after: int, *, without: Sequence[str]) -> tuple[int, list[str]]:
        """Return the last position, and the sessions with events since `after` that are not of the kinds `without`."""
        where = f"seq > ? AND seq <= ? AND kind NOT IN ({_quoted(without)})"
        query = f"SELECT DISTINCT session FROM events NOT INDEXED WHERE {where}"
        with self._open() as db:
            last = _last(db) if self.study else 0
            return last, [
                name for (name,) in db.execute(query, (after, last)) if name is not None
            ] if last > after else []

    def check(self) -> None:
        """Raise `OzError` if SQLite finds the file damaged."""
        with self._open() as db:
            if db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
                raise unreadable(self._path, "it is damaged")

    def kinds(self) -> list[str]:
        """Return the kinds of event in the log."""
        with self._open() as db:
            return [str(kind) for (kind,) in db.execute("SELECT DISTINCT kind FROM events")] if self.study else []

    def copy_to(self, path: Path) -> None:
        """Write a consistent copy in one file, also while an engine writes. Raises `OSError` if the copy fails."""
        self.check()
        with self._open() as db:
            try:
                with closing(sqlite3.connect(path)) as copy:
                    db.backup(copy)
                    copy.execute("PRAGMA journal_mode = DELETE")
                return
            except sqlite3.Error as error:
                cause = f"{error}. Check that there is room"
        raise OSError(0, cause)

    def digest(self, edition: str) -> digest.Digest:
        """Return the cached rows of `turns()`, which are empty if another edition wrote them."""
        with self._open() as db:
            return digest.read(db, edition)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        with self._connect() as db:
            if study_id(db, self._path) != self.study:
                raise OzError(f"{self._path.parent} now holds another study. Open it again.")
            yield db

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        existing_log(self.folder)
        try:
            with ExitStack() as stack:
                db = stack.enter_context(closing(sqlite3.connect(f"{self._path.as_uri()}?mode=ro", uri=True)))
                try:
                    db.execute("PRAGMA user_version")
                except sqlite3.OperationalError as error:
                    if not error.sqlite_errorname.startswith(
                        ("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_IOERR_SHM")
                    ):
                        raise
                    db = stack.enter_context(self._copy())
                yield db
        except (sqlite3.Error, OSError) as error:
            raise unreadable(self._path, error) from None

    @contextmanager
    def _copy(self) -> Iterator[sqlite3.Connection]:
        """Yield a connection to a temporary copy, since SQLite reads a journal only in a writable folder."""
        with tempfile.TemporaryDirectory() as scratch:
            for suffix in ("", "-wal", "-journal"):
                source = self._path.with_name(LOG_FILE + suffix)
                if source.exists():
                    shutil.copyfile(source, Path(scratch, source.name))
            with closing(sqlite3.connect(Path(scratch, LOG_FILE))) as db:
                yield db


def existing_log(folder: Path) -> Path:
    """Return the path of the folder's log, or raise `OzError` if it has none."""
    if not (path := folder / LOG_FILE).is_file():
        raise OzError(f"{folder} holds no {LOG_FILE}. Give the folder that oz.Study(folder) was given.")
    return path


def checked_reader(folder: Path) -> LogReader:
    """Return a reader, unless damage to the journal hides events that were acknowledged. SQLite would not say."""
    path = existing_log(folder)
    try:
        # First the journal and then SQLite, which by then has whatever a running engine wrote in between.
        acknowledged = _last_acknowledged(dropped_transactions(path))
    except OSError as error:
        raise unreadable(path, error) from None
    reader = LogReader(folder)
    if acknowledged and acknowledged > reader.last():
        raise unreadable(path, "its journal is damaged, and the newest events would be lost")
    return reader


def _last_acknowledged(transactions: list[list[bytes]]) -> int:
    """Return the position of the last event in them that was surely on the disk once, or 0.

    A power cut can leave holes before any work in progress, and before the last transaction. Nobody was told of those.
    """
    if len(transactions) < 2:
        return 0
    settled, acknowledged = 0, [0]
    for pages, earlier in ((list(chain(*transactions[:-1])), True), (transactions[-1], False)):
        for row in rows_on(pages, width=6):
            match row:
                case (int(seq), None, int(), _, _, str(), str(kind)):
                    settled = max(settled, seq * earlier)
                    acknowledged += [] if FEATURES.body_class(kind) in WORK_IN_PROGRESS else [seq]
                case (_, "events", int(count), None, *_) if earlier:  # SQLite's own count.
                    settled = max(settled, count)
    return max(seq for seq in acknowledged if seq <= settled)


def _last(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT coalesce(max(seq), 0) FROM events").fetchone()[0])


def _quoted(kinds: Sequence[str]) -> str:
    """Return the kinds as an SQL list. They are Oz's own and never a user's, so they need no escaping."""
    return ", ".join(f"'{kind}'" for kind in kinds)
