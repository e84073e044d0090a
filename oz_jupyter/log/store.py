"""The single writer of a study's log. Every call blocks until it is committed."""

import sqlite3
import uuid
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import Event, PendingEvent
from oz_jupyter.core.events.sessions import kind_of
from oz_jupyter.log import digest, opening
from oz_jupyter.log.clock import StudyClock
from oz_jupyter.log.format import (
    COLUMNS,
    INSERT,
    LOG_FILE,
    MALFORMED,
    WORK_IN_PROGRESS,
    create,
    from_row,
    study_id,
    to_row,
    unreadable,
)
from oz_jupyter.log.journal import journal_of
from oz_jupyter.log.lock_holder import holding_locks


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
                opening.refuse_damaged(self._path)
                self.study = self._connect()
                undo.callback(self._disconnect)
                last = self._db.execute(f"SELECT {COLUMNS} FROM events ORDER BY seq DESC LIMIT 1").fetchone()
                self._last = from_row(last) if last else None
                self.last_time = self._last.time if self._last else None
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
            self._db.execute(f"PRAGMA busy_timeout = {200 if self._ahead else 3000}")
            self._opened = opened.pop_all()
        return study

    def _disconnect(self) -> None:
        self._opened.close()

    def _tidy(self) -> None:
        """Fold the journal into the file, so that a closed study is one file. A reader may prevent that."""
        with suppress(sqlite3.Error):
            if self.in_place():
                self._checkpoint()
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

    def in_place(self) -> bool:
        """Return whether the file is still there, and has not been deleted, moved or replaced."""
        return self.is_in(self._path.parent)

    def is_in(self, folder: Path) -> bool:
        """Return whether that folder holds this very file, under whatever name the folder has now."""
        return _identity(folder / LOG_FILE) == self._file

    def append(self, entries: Sequence[Entry]) -> list[list[Event]]:
        """Commit the entries in one transaction, and return each one's events. Raises `WriteError`."""
        if not self.in_place():
            raise WriteError(f"{self._path} was moved or deleted, so nothing can be recorded. Put it back.")
        seq, time = self._last.seq if self._last else 0, self.clock.now()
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
        events = [event for batch in batches for event in batch]
        try:
            if _identity(self._journal) != self._journal_file:
                self._disconnect()  # Somebody tidied it away. This saves what it held, through the open handle.
                self._connect()
            self._sync(any(entry.promised for entry in entries))
            with self._db:
                self._db.execute("BEGIN IMMEDIATE")
                self._db.executemany(INSERT, map(to_row, events))
        except (sqlite3.Error, OSError) as error:
            raise self._unwritable(error) from None
        self._last = events[-1] if events else self._last
        return batches

    def digested(self, edition: str) -> int:
        """Return the position up to which this edition's rows of `turns()` are cached, or 0."""
        return digest.position_of(self._db, edition)

    def digest(self, edition: str, position: int, rows: Iterable[digest.DigestRow]) -> bool:
        """Cache rows of `turns()`, and return whether that worked. It does not wait for the disk."""
        if not self.in_place() or _identity(self._journal) != self._journal_file:
            return False
        try:
            self._sync(False)
            with self._db:
                self._db.execute("BEGIN IMMEDIATE")
                digest.write(self._db, edition, position, rows)
        except (sqlite3.Error, OSError):
            return False
        return True

    def erase(self, session: str) -> None:
        """Blank a session's content and keep its rows. Returns only if the bytes are gone from file and journal."""
        try:
            self._sync(True)
            with self._db:
                self._db.execute("BEGIN IMMEDIATE")
                self._db.execute("UPDATE events SET content = NULL WHERE session = ?", (session,))
                digest.erase(self._db, session)
            # Rows that SQLite once moved between pages can leave copies in the gaps, which only a rebuild clears.
            self._db.execute("VACUUM")
            blocked = self._checkpoint()
        except sqlite3.Error as error:
            raise self._unwritable(error) from None
        if blocked:
            raise OzError(
                f"The session is withdrawn, but its words are still in {self._path}, because another program "
                "is reading that file. Close that program and withdraw the session again."
            )

    def close(self) -> None:
        """Close the log, and release the study's lock."""
        self._disconnect()
        self._lock.release()

    def _sync(self, wait: bool) -> None:
        self._db.execute(f"PRAGMA synchronous = {'FULL' if wait or not self._ahead else 'NORMAL'}")

    def _checkpoint(self) -> bool:
        """Empty the journal, and return True if a reader prevented it. It tries only briefly, since commits wait."""
        return all(self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0] for _ in range(5))

    def _unwritable(self, error: Exception) -> WriteError:
        return WriteError(
            f"Cannot write to {self._path}: {error}. Nothing is being recorded or delivered. "
            "Free some disk space, and close any other program that has the file open."
        )


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_dev, found.st_ino
