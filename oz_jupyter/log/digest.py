"""Rows derived from the events, kept beside them for speed. They can always be dropped and made again."""

import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS digested (edition TEXT NOT NULL, position INTEGER NOT NULL)",
    """CREATE TABLE IF NOT EXISTS digest (
        seq INTEGER PRIMARY KEY, session TEXT NOT NULL, line TEXT NOT NULL
    )""",
    "CREATE TABLE IF NOT EXISTS digest_sessions (session TEXT PRIMARY KEY, line TEXT)",
)


class SessionLine(NamedTuple):
    """The cached JSON about a session. Erasure keeps its row, with no line."""

    session: str
    line: str


class TurnLine(NamedTuple):
    """The cached JSON of the turn that began with the event `seq`."""

    session: str
    seq: int
    line: str


DigestRow = SessionLine | TurnLine


class Digest(NamedTuple):
    """All the cached lines, and how far into the log they go."""

    position: int
    """It holds what the events up to here come to."""
    sessions: dict[str, str | None]
    lines: list[str]


def position_of(db: sqlite3.Connection, edition: str) -> int:
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'digested'").fetchone():
        return 0
    found = db.execute("SELECT position FROM digested WHERE edition = ?", (edition,)).fetchone()
    return int(found[0]) if found else 0


def read(db: sqlite3.Connection, edition: str) -> Digest:
    db.execute("BEGIN")
    if not (position := position_of(db, edition)):
        return Digest(0, {}, [])
    sessions = dict(db.execute("SELECT session, line FROM digest_sessions"))
    return Digest(position, sessions, [line for (line,) in db.execute("SELECT line FROM digest ORDER BY seq")])


def write(db: sqlite3.Connection, edition: str, position: int, rows: Iterable[DigestRow]) -> None:
    """Store the rows, dropping those of another edition. The caller has begun a transaction."""
    if not position_of(db, edition):
        for table in ("digest", "digest_sessions"):
            db.execute(f"DROP TABLE IF EXISTS {table}")
        for statement in _SCHEMA:
            db.execute(statement)
    db.execute("DELETE FROM digested")
    db.execute("INSERT INTO digested VALUES (?, ?)", (edition, position))
    for row in rows:
        if isinstance(row, SessionLine):
            db.execute("REPLACE INTO digest_sessions VALUES (?, ?)", (row.session, row.line))
        else:
            db.execute("REPLACE INTO digest VALUES (?, ?, ?)", (row.seq, row.session, row.line))


def erase(db: sqlite3.Connection, session: str) -> None:
    if db.execute("SELECT 1 FROM sqlite_master WHERE name = 'digested'").fetchone():
        db.execute("DELETE FROM digest WHERE session = ?", (session,))
        db.execute("UPDATE digest_sessions SET line = NULL WHERE session = ?", (session,))
