"""Reads a log from any process, with or without an engine, and changes nothing."""

import copy
import heapq
import shutil
import sqlite3
import tempfile
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple, Self

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import Event
from oz_jupyter.files.paths import LOG_FILE
from oz_jupyter.log.format import (
    COLUMNS,
    FILED_COLUMNS,
    MALFORMED,
    Filed,
    InboxRow,
    StoredEvent,
    format_of,
    from_row,
    last_position,
    study_id,
    to_event,
    unreadable,
)
from oz_jupyter.log.session_folder import SessionFolder, unfiled

OWN = ""
"""Stands for the study itself where a session's id is asked for."""
# Rows are fetched a chunk at a time, so that a slow reader never holds up an erasure's checkpoint.
_CHUNK = 5_000
_FEW = 4


class Head(NamedTuple):
    """How far one session's events go."""

    first: int
    last: int
    filed: Filed

    @property
    def settled(self) -> bool:
        """Whether all of them are filed."""
        return self.last == self.filed.last


class Unfiled(NamedTuple):
    """What the inbox has of one session."""

    size: int
    time: int


class LogReader:
    """Reads the log in a study's folder, in either format. Each call sees what has been committed by then."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._path = self._source = folder / LOG_FILE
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
        among = None if session is None else (session, OWN)
        return map(self.event, self.stored(after, until, only=only, without=without, among=among))

    def event(self, stored: StoredEvent) -> Event:
        """Return a stored event of this log as an `Event`."""
        try:
            return to_event(stored)
        except MALFORMED:
            raise unreadable(self._path, f"event {stored.seq} is malformed") from None

    def stored(
        self,
        after: int = 0,
        until: int | None = None,
        *,
        only: Sequence[str] | None = None,
        without: Sequence[str] = (),
        among: Collection[str] | None = None,
    ) -> Iterator[StoredEvent]:
        """Yield the events after a position as they are stored, in order. With `among`, only those sessions'."""
        kinds, negation = (without, "NOT") if only is None else (only, "")
        wanted = cache(lambda kind: (kind.decode() in kinds) == (not negation)) if kinds or not negation else None
        few = list(among) if among is not None and 0 < len(among) <= _FEW else []
        where = f"seq > ?1 AND seq <= ?2 AND kind {negation} IN ({_quoted(kinds)})"
        parts = [f"{where} AND session IS nullif(?{at + 3}, '')" for at in range(len(few))] or [where]
        named = f" AND session IN ({', '.join(f'?{at + 3}' for at in range(len(few)))})" if few else ""
        while self.study:
            with self._open() as db:
                until = last_position(db) if until is None else until
                query = " UNION ALL ".join(f"SELECT {COLUMNS} FROM {_inbox(db)} WHERE {part}" for part in parts)
                rows = db.execute(f"{query} ORDER BY seq LIMIT {_CHUNK}", (after, until, *few)).fetchall()
                end = rows[-1][0] if len(rows) == _CHUNK else until
                filed = _filed(db, f"{'+' * bool(few)}last > ?1 AND first <= ?2{named}", after, end, *few)
            folders = [row for row in filed if _among(row.session, among)]
            streams: list[Iterator[StoredEvent]]
            streams = [chain.from_iterable(self._from_folder(row, after, end, wanted)) for row in folders]
            streams += [self._from_inbox(rows, among)] if rows else []
            yield from streams[0] if len(streams) == 1 else _merged(streams, [row.first for row in folders])
            if end == until:
                return
            after = end

    def last(self) -> int:
        """Return the position of the last event, or 0."""
        with self._open() as db:
            return last_position(db) if self.study else 0

    def heads(self, after: int = 0) -> tuple[int, dict[str, Head]]:
        """Return the last position, and the head of each session with events after `after`, in the order they began."""
        with self._open() as db:
            if not self.study or (last := last_position(db)) <= after:
                return after, {}
            source = f"{_inbox(db)} NOT INDEXED WHERE seq > {after:d}" if after else _inbox(db)
            recent = db.execute(f"SELECT coalesce(session, ''), min(seq), max(seq) FROM {source} GROUP BY session")
            heads = {row.session: Head(row.first, row.last, row) for row in _filed(db, "last > ?", after)}
            for name, first, newest in recent.fetchall():
                filed = next(iter(_filed(db, "session = ?", name)), None) or unfiled(name)
                heads[name] = Head(filed.first or first, newest, filed)
        return last, dict(sorted(heads.items(), key=lambda item: item[1].first))

    def backlog(self) -> dict[str, Unfiled]:
        """Return what the inbox has of each session."""
        size = "sum(length(data) + coalesce(length(content), 0))"
        with self._open() as db:
            query = f"SELECT coalesce(session, ''), {size}, max(time) FROM {_inbox(db)} GROUP BY session"
            return {name: Unfiled(*rest) for name, *rest in db.execute(query)} if self.study else {}

    def format(self) -> int:
        """Return the number of the log's format."""
        with self._open() as db:
            return format_of(db)

    def check(self) -> None:
        """Raise `OzError` if SQLite finds the file damaged."""
        with self._open() as db:
            if db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
                raise unreadable(self._path, "it is damaged")

    def recent_kinds(self) -> list[str]:
        """Return the kinds of event in the inbox."""
        with self._open() as db:
            return [kind for (kind,) in db.execute(f"SELECT DISTINCT kind FROM {_inbox(db)}")] if self.study else []

    def copy_database(self, path: Path) -> None:
        """Write a consistent copy of `log.sqlite`, also while an engine writes. Raises `OSError` if the copy fails."""
        self.check()
        with self._connect() as db:
            try:
                with closing(sqlite3.connect(path)) as target:
                    db.backup(target)
                    target.execute("PRAGMA journal_mode = DELETE")
                return
            except sqlite3.Error as error:
                cause = f"{error}. Check that there is room"
        raise OSError(0, cause)

    @contextmanager
    def for_many_reads(self) -> Iterator[Self]:
        """Yield a reader that copies the database only once, where it can be read only through a copy."""
        with self._connect() as db:
            reader = copy.copy(self)
            reader._source = Path(db.execute("PRAGMA database_list").fetchone()[2])
            yield reader

    def _from_inbox(self, rows: list[InboxRow], among: Collection[str] | None) -> Iterator[StoredEvent]:
        for row in rows:
            try:
                if _among(row[2] or OWN, among):
                    yield from_row(row)
            except MALFORMED:
                raise unreadable(self._path, f"event {row[0]} is malformed") from None

    def _from_folder(
        self, filed: Filed, after: int, until: int, wanted: Callable[[bytes], bool] | None
    ) -> Iterator[list[StoredEvent]]:
        until = min(until, filed.last)  # The caller has the later events from the inbox, even if they are filed by now.
        while True:
            try:
                for batch in SessionFolder(self.folder, filed).read(wanted):
                    whole = after < batch[0].seq and batch[-1].seq <= until
                    yield batch if whole else [event for event in batch if after < event.seq <= until]
                    if (after := max(after, batch[-1].seq)) >= until:
                        break
                return
            except OzError:
                with self._open() as db:
                    [now] = _filed(db, "session = ?", filed.session)
                if now == filed:  # Otherwise it was erased meanwhile, and is no longer as the row said.
                    raise
                filed = now

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        with self._connect() as db:
            db.execute("BEGIN")
            if study_id(db, self._path) != self.study:
                raise OzError(f"{self._path.parent} now holds another study. Open it again.")
            yield db

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        existing_log(self.folder)
        try:
            with ExitStack() as stack:
                db = stack.enter_context(closing(sqlite3.connect(f"{self._source.as_uri()}?mode=ro", uri=True)))
                try:
                    db.execute("PRAGMA user_version")
                except sqlite3.OperationalError as error:
                    if not error.sqlite_errorname.startswith(
                        ("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_IOERR_SHM")
                    ):
                        raise
                    db = stack.enter_context(self._copy())
                yield db
        except sqlite3.Error as error:
            raise unreadable(self._path, error) from None

    @contextmanager
    def _copy(self) -> Iterator[sqlite3.Connection]:
        """Yield a connection to a temporary copy, since SQLite reads a journal only in a writable folder."""
        with ExitStack() as stack:
            try:
                scratch = stack.enter_context(tempfile.TemporaryDirectory())
                for suffix in ("", "-wal", "-journal"):
                    if (source := self._path.with_name(LOG_FILE + suffix)).exists():
                        shutil.copyfile(source, Path(scratch, source.name))
            except OSError as error:
                raise unreadable(self._path, error) from None
            db = stack.enter_context(closing(sqlite3.connect(Path(scratch, LOG_FILE))))
            db.execute("PRAGMA user_version")
            yield db


def existing_log(folder: Path) -> Path:
    """Return the path of the folder's log, or raise `OzError` if it has none."""
    if not (path := folder / LOG_FILE).is_file():
        raise OzError(f"{folder} holds no {LOG_FILE}. Give the folder that oz.Study(folder) was given.")
    return path


def _merged(streams: Sequence[Iterator[StoredEvent]], starts: list[int]) -> Iterator[StoredEvent]:
    """Yield the streams' events in order. Each is opened only once its start has come, since it then fills memory."""
    marked = (chain([(start,)], stream) for stream, start in zip(streams, [*starts, 0], strict=False))
    return (event for event in heapq.merge(*marked, key=itemgetter(0)) if isinstance(event, StoredEvent))


def _inbox(db: sqlite3.Connection) -> str:
    """Return the name of the table of events. Format 1 has all of them there, and nothing filed."""
    return "events" if format_of(db) < 2 else "inbox"


def _filed(db: sqlite3.Connection, where: str, *given: object) -> list[Filed]:
    if format_of(db) < 2:
        return []
    return list(map(Filed._make, db.execute(f"SELECT {FILED_COLUMNS} FROM filed WHERE {where}", given)))


def _among(session: str, among: Collection[str] | None) -> bool:
    return among is None or session in among


def _quoted(kinds: Sequence[str]) -> str:
    """Return the kinds as an SQL list. They are Oz's own and never a user's, so they need no escaping."""
    return ", ".join(f"'{kind}'" for kind in kinds)
