"""The log on disk, as `docs/data.md` describes it."""

import json
import sqlite3
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

from oz_jupyter.core.errors import IF_DAMAGED, OzError
from oz_jupyter.core.events.agents import TokensUsed
from oz_jupyter.core.events.base import ERASABLE, Actor, Body, Event
from oz_jupyter.core.events.drafts import DraftReady, DraftStarted
from oz_jupyter.features.registry import FEATURES

LOG_FILE = "log.sqlite"
FORMAT = 1
APPLICATION_ID = 0x4F5A4C47  # "OZLG"
COLUMNS = "seq, time, session, turn, actor, kind, command, data, content"
StoredRow = tuple[int, int, str | None, int | None, Actor, str, str | None, str, str | None]
INSERT = f"INSERT INTO events ({COLUMNS}) VALUES (?,?,?,?,?,?,?,?,?)"
MALFORMED = (ValueError, TypeError, OverflowError)
"""What `from_row` raises."""
WORK_IN_PROGRESS = (DraftStarted, DraftReady, TokensUsed)
"""Events that do not wait for the disk, which halves a turn's waits. After a power cut the turn is drafted again."""

_SCHEMA = (
    "CREATE TABLE study (id TEXT NOT NULL)",
    """CREATE TABLE events (
        seq INTEGER PRIMARY KEY AUTOINCREMENT,
        time INTEGER NOT NULL,
        session TEXT,
        turn INTEGER,
        actor TEXT NOT NULL,
        kind TEXT NOT NULL,
        command TEXT,
        data TEXT NOT NULL,
        content TEXT
    )""",
    "CREATE INDEX events_by_session ON events (session)",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
)

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TICK = timedelta(microseconds=1)


def create(db: sqlite3.Connection, study: str) -> None:
    for statement in _SCHEMA:
        db.execute(statement)
    db.execute("INSERT INTO study VALUES (?)", (study,))


def study_id(db: sqlite3.Connection, path: Path) -> str | None:
    """Return the id of the study in this file, or None if it is blank. Raises for a file that Oz cannot read."""
    if db.execute("SELECT count(*) FROM sqlite_master").fetchone()[0] == 0:
        return None
    if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise OzError(f"{path} is not an Oz log, and was left as it is. Move it away, or choose another folder.")
    found = db.execute("PRAGMA user_version").fetchone()[0]
    if found > FORMAT:
        raise OzError(
            f"{path} has format {found}, and this Oz reads up to {FORMAT}. It was left as it is. "
            "Upgrade oz-jupyter to open it, or copy out what this version can read with `oz salvage`."
        )
    if (row := db.execute("SELECT id FROM study").fetchone()) is None:
        raise unreadable(path, "it has lost its id")
    return str(row[0])


def unreadable(path: Path, cause: object) -> OzError:
    return OzError(f"Cannot open {path}: {cause}. {IF_DAMAGED}")


def microseconds(time: datetime) -> int:
    """Return a time as the log stores it, in microseconds since 1970."""
    return (time - _EPOCH) // _TICK


def to_row(event: Event) -> StoredRow:
    data = event.body.model_dump(mode="json")
    content = {name: data.pop(name) for name in _erasable(type(event.body))}
    envelope = (event.seq, microseconds(event.time), event.session, event.turn, event.actor, event.kind)
    return (*envelope, event.command, _dump(data), _dump(content) if content else None)


def from_row(row: StoredRow) -> Event:
    seq, time, session, turn, actor, kind, command, data, content = row
    body = FEATURES.read_body(kind, json.loads(data) | (json.loads(content) if content else {}))
    return Event(seq, _EPOCH + time * _TICK, session, turn, actor, kind, command, body)


@cache
def _erasable(body: type[Body]) -> tuple[str, ...]:
    return tuple(name for name, field in body.model_fields.items() if ERASABLE in field.metadata)


def _dump(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
