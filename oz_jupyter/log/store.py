"""The single writer of a study's log. Every call blocks until it is committed."""

import sqlite3
import uuid
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import Event, PendingEvent
from oz_jupyter.core.events.sessions import kind_of
from oz_jupyter.files.paths import LOG_FILE, SESSIONS_FOLDER
from oz_jupyter.log import opening
from oz_jupyter.log.checks import refuse_damaged
from oz_jupyter.log.clock import StudyClock
from oz_jupyter.log.format import (
    FILED_COLUMNS,
    FORMAT,
    INSERT,
    MALFORMED,
    WORK_IN_PROGRESS,
    Filed,
    create,
    format_of,
    last_position,
    study_id,
    time_at,
    to_row,
    to_stored,
    unreadable,
    upgrade,
)
from oz_jupyter.log.journal import journal_of
from oz_jupyter.log.lock_holder import holding_locks
from oz_jupyter.log.session_folder import SessionFolder, unfiled

_REPLACE = f"REPLACE INTO filed ({FILED_COLUMNS}) VALUES ({', '.join('?' * len(Filed._fields))})"


class TakenError(OzError):
    """Another engine owns the study."""


class WriteError(OzError):
    """A write failed, and none of it is in the log."""


@dataclass(frozen=True)
class Entry:
    """Events that are committed together or not at all."""

    session: str | None
    events: Sequence[PendingEvent]
    command: str | None = None

    @property
    def promised(self) -> bool:
        """Whether it is acknowledged or shown, and so must outlast a power cut as well as a crash."""
        return not all(isinstance(event.body, WORK_IN_PROGRESS) for event in self.events)


class Store:
    """Opens a study's log for writing, and holds the study's lock until it is closed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._path = folder / LOG_FILE
        self._journal = journal_of(self._path)
        self._lock = FileLock(folder / ".lock", thread_local=False)
        opening.refuse_long(self._path)
        with ExitStack() as undo:
            try:
                folder.mkdir(parents=True, exist_ok=True)
                opening.refuse_read_only(self._path)
                self._lock.acquire(blocking=False)
                undo.callback(self._lock.release)
                if (folder / SESSIONS_FOLDER).is_dir():
                    with filing_lock(folder):  # A killed engine's helper may not have ended yet.
                        pass
                refuse_damaged(folder)
                self.study = self._connect()
                undo.callback(self._disconnect)
                self._last = last_position(self._db)
                self.last_time = time_at(last[0]) if (last := self._last_event()) else None
                self.clock = StudyClock(self.last_time)
            except Timeout:
                raise TakenError(f"Another process is running the study in {folder}.") from None
            except OSError as error:
                raise OzError(
                    f"Cannot run a study in {folder}: {error.strerror}. "
                    "Choose a folder that you can write, or use oz.read(folder) to only read it."
                ) from None
            except (sqlite3.Error, *MALFORMED) as error:
                raise unreadable(self._path, error) from None
            undo.pop_all()

    def _connect(self) -> str:
        with ExitStack() as opened:
            self._db, self._ahead = opening.connect(self._path)
            opened.callback(self._db.close)
            study = self._prepare()
            self._file = _identity(self._path)
            opened.callback(self._tidy)
            self._db.execute("SELECT id FROM study").fetchall()  # Makes the journal, if there was none.
            opened.enter_context(holding_locks(self._path))
            self._journal_file = _identity(self._journal)
            # A commit holds up the event loop, so it does not wait long for another program's lock.
            # With the plain journal, even a reader has one.
            self._wait_for_locks(200)
            self._opened = opened.pop_all()
        return study

    def _disconnect(self) -> None:
        self._opened.close()

    def _tidy(self) -> None:
        """Fold the journal into the database, so that a closed study has none. A reader may prevent that."""
        with suppress(sqlite3.Error):
            if self.in_place():
                self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
                self._db.execute("PRAGMA journal_mode = DELETE")

    def _prepare(self) -> str:
        study = study_id(self._db, self._path)
        self._sync(True)
        self._db.execute("PRAGMA secure_delete = ON")
        if study is None:
            study = uuid.uuid4().hex
            with self._db:
                self._db.execute("BEGIN IMMEDIATE")
                create(self._db, study)
        return study

    def _last_event(self) -> tuple[int] | None:
        tables = ["events"] if format_of(self._db) < FORMAT else ["inbox", "(SELECT last AS seq, time FROM filed)"]
        query = " UNION ALL ".join(f"SELECT time FROM {table} WHERE seq = {self._last}" for table in tables)
        return self._db.execute(query).fetchone()  # type: ignore[no-any-return]

    def in_place(self) -> bool:
        """Return whether the file is still there, and has not been deleted, moved or replaced."""
        return self.is_in(self._path.parent)

    def is_in(self, folder: Path) -> bool:
        """Return whether that folder holds this very file, under whatever name the folder has now."""
        return _identity(folder / LOG_FILE) == self._file

    def append(self, entries: Sequence[Entry]) -> list[list[Event]]:
        """Commit the entries in one transaction, and return each one's events. Raises `WriteError`."""
        seq, time = self._last, self.clock.now()
        batches = [
            [
                Event(
                    seq := seq + 1,
                    f.time or time,
                    entry.session,
                    f.turn,
                    f.actor,
                    kind_of(f.body),
                    entry.command,
                    f.body,
                )
                for f in entry.events
            ]
            for entry in entries
        ]
        with self._writing(wait=any(entry.promised for entry in entries)):
            self._db.executemany(INSERT, (to_row(to_stored(event)) for batch in batches for event in batch))
        self._last = seq
        return batches

    def upgrade(self) -> None:
        """Give an older log the present format, with all its events still in the inbox."""
        if format_of(self._db) < FORMAT:
            with self._writing():
                upgrade(self._db)

    def flush(self) -> None:
        """Put drafts in progress on the disk too, so that a session's folder is never ahead of the database."""
        with self._writing():
            self._db.execute(f"PRAGMA user_version = {FORMAT}")  # SQLite passes over a commit that writes nothing.

    def mark_filed(self, rows: Sequence[Filed]) -> None:
        """Take events out of the inbox, now that their sessions' folders have them."""
        with self._writing():
            self._db.executemany(_REPLACE, rows)
            gone = ((row.session or None, row.last) for row in rows)
            self._db.executemany("DELETE FROM inbox WHERE session IS ? AND seq <= ?", gone)

    def mark_all_filed(self, rows: Sequence[Filed]) -> None:
        """Do the same for the whole inbox, which needs no room on the disk however large that is."""
        self._db.execute("PRAGMA secure_delete = OFF")  # The rebuild cuts the freed pages off instead.
        try:
            with self._writing():
                self._db.executemany(_REPLACE, rows)
                self._db.execute("DELETE FROM inbox")
        finally:
            self._db.execute("PRAGMA secure_delete = ON")

    def add_imported(self, rows: Sequence[Filed]) -> None:
        """Give sessions whose folders are written, with events from 1 on, their place at the end of the log."""
        seq, placed = self._last, []
        for row in rows:
            placed.append(row._replace(base=seq, first=seq + row.first, last=(seq := seq + row.last)))
        with self._writing():
            self._db.executemany(_REPLACE, placed)
            self._db.execute("DELETE FROM sqlite_sequence")
            self._db.execute("INSERT INTO sqlite_sequence VALUES ('inbox', ?)", (seq,))
        self._last = seq

    def forget(self, session: str) -> SessionFolder:
        """Take a session's content out of the database, and return its folder, whose content no longer counts."""
        with self._writing():
            self._db.execute("UPDATE inbox SET content = NULL WHERE session = ?", (session,))
            blank = "content_bytes = 0, content_crc = 0, derived = 0, outline = NULL"
            self._db.execute(f"UPDATE filed SET {blank} WHERE session = ?", (session,))
            row = self._db.execute(f"SELECT {FILED_COLUMNS} FROM filed WHERE session = ?", (session,)).fetchone()
        return SessionFolder(self.folder, Filed(*row) if row else unfiled(session))

    def rebuild(self) -> None:
        """Write the database anew. Rows that SQLite once moved between pages leave copies, which only this clears."""
        try:
            self._sync(True)
            self._db.execute("VACUUM")
        except sqlite3.Error as error:
            raise self._unwritable(error) from None

    def shrink(self) -> None:
        """Give back the room that filed events took, if there is any and the disk allows."""
        with suppress(sqlite3.Error, WriteError):
            if self._db.execute("PRAGMA freelist_count").fetchone()[0]:
                self.rebuild()
                self.empty_journal()

    def empty_journal(self) -> bool:
        """Empty the journal, and return False if a reader prevented it. It does not wait, since commits would."""
        self._wait_for_locks(0)
        try:
            return not self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        except sqlite3.Error as error:
            raise self._unwritable(error) from None
        finally:
            self._wait_for_locks(200)

    def close(self) -> None:
        """Close the log, and release the study's lock."""
        self._disconnect()
        self._lock.release()

    @contextmanager
    def _writing(self, *, wait: bool = True) -> Iterator[None]:
        """Run one transaction. Raises `WriteError`."""
        if not self.in_place():
            raise WriteError(f"{self._path} was moved or deleted, so nothing can be recorded. Put it back.")
        try:
            if _identity(self._journal) != self._journal_file:
                self._disconnect()  # Somebody tidied it away. This saves what it held, through the open handle.
                self._connect()
            self._sync(wait)
            with self._db:
                self._db.execute("BEGIN IMMEDIATE")
                yield
        except (sqlite3.Error, OSError) as error:
            raise self._unwritable(error) from error

    def _sync(self, wait: bool) -> None:
        self._db.execute(f"PRAGMA synchronous = {'FULL' if wait or not self._ahead else 'NORMAL'}")

    def _wait_for_locks(self, milliseconds: int) -> None:
        self._db.execute(f"PRAGMA busy_timeout = {milliseconds if self._ahead else 3000}")

    def _unwritable(self, error: Exception) -> WriteError:
        return WriteError(
            f"Cannot write to {self._path}: {error}. Nothing is being recorded or delivered. "
            "Free some disk space, and close any other program that has the file open."
        )


def filing_lock(study: Path) -> FileLock:
    """Return the lock that an engine's helper process holds while it writes to the sessions' folders."""
    return FileLock(study / SESSIONS_FOLDER / ".lock")


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_dev, found.st_ino
