"""The log on disk, as `docs/format.md` describes it."""

import json
import sqlite3
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import from_json

from oz_jupyter.core.errors import IF_DAMAGED, OzError
from oz_jupyter.core.events.agents import TokensUsed
from oz_jupyter.core.events.base import ERASABLE, Actor, Body, Event
from oz_jupyter.core.events.drafts import DraftReady, DraftStarted
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.files.paths import LOG_FILE

FORMAT = 2
APPLICATION_ID = 0x4F5A4C47  # "OZLG"
COLUMNS = "seq, time, session, turn, actor, kind, command, data, content"
InboxRow = tuple[int, int, str | None, int | None, Actor, str, str | None, str, str | None]
INSERT = f"INSERT INTO inbox ({COLUMNS}) VALUES (?,?,?,?,?,?,?,?,?)"
MALFORMED = (ValueError, TypeError, OverflowError)
"""What reading a stored event raises."""
WORK_IN_PROGRESS = (DraftStarted, DraftReady, TokensUsed)
"""Events that do not wait for the disk, which halves a turn's waits. After a power cut the turn is drafted again."""

_FORMAT_1 = (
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
)
_TO_FORMAT_2 = (
    # Under its old name, an old script would take the newest events for all of them.
    "ALTER TABLE events RENAME TO inbox",
    *(f"DROP TABLE IF EXISTS {table}" for table in ("digest", "digest_sessions", "digested")),
    """CREATE TABLE filed (
        session TEXT PRIMARY KEY NOT NULL,
        folder TEXT NOT NULL,
        base INTEGER NOT NULL,
        first INTEGER NOT NULL,
        last INTEGER NOT NULL,
        time INTEGER NOT NULL,
        events_bytes INTEGER NOT NULL,
        events_crc INTEGER NOT NULL,
        content_bytes INTEGER NOT NULL,
        content_crc INTEGER NOT NULL,
        edition TEXT NOT NULL,
        derived INTEGER NOT NULL,
        outline TEXT
    )""",
    "CREATE INDEX filed_by_last ON filed (last)",
    "PRAGMA user_version = 2",
)

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TICK = timedelta(microseconds=1)


class StoredEvent(NamedTuple):
    """An event as it is stored, which is far cheaper to make than an `Event`."""

    seq: int
    time: int
    """In microseconds since 1970."""
    session: str | None
    turn: int | None
    actor: Actor
    kind: str
    command: str | None
    data: dict[str, Any]
    content: dict[str, Any] | None


class Filed(NamedTuple):
    """A row of the table `filed`: how much of one session's events its folder holds."""

    session: str
    """Empty for the study's own events."""
    folder: str
    base: int = 0
    """Added to each number in the files. An import is written before it has its place in the log."""
    first: int = 0
    last: int = 0
    time: int = 0
    """Of the last event."""
    events_bytes: int = 0
    events_crc: int = 0
    content_bytes: int = 0
    content_crc: int = 0
    edition: str = ""
    """Stands for the code that last wrote to the folder."""
    derived: bool = False
    """Whether its rows and outline were worked out from all that is filed."""
    outline: str | None = None


FILED_COLUMNS = ", ".join(Filed._fields)


def create(db: sqlite3.Connection, study: str) -> None:
    """Make a new log's tables, by the same steps as an old log takes."""
    for statement in _FORMAT_1:
        db.execute(statement)
    db.execute("INSERT INTO study VALUES (?)", (study,))
    upgrade(db)


def upgrade(db: sqlite3.Connection) -> None:
    """Make a format 1 log into a format 2 log with nothing filed yet. The caller has begun a transaction."""
    for statement in _TO_FORMAT_2:
        db.execute(statement)


def format_of(db: sqlite3.Connection) -> int:
    """Return the number of a log's format."""
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def last_position(db: sqlite3.Connection) -> int:
    """Return the position of a log's last event, or 0. The inbox may no longer have it."""
    return int(db.execute("SELECT coalesce(max(seq), 0) FROM sqlite_sequence").fetchone()[0])


def study_id(db: sqlite3.Connection, path: Path) -> str | None:
    """Return the id of the study in this file, or None if it is blank. Raises for a file that Oz cannot read."""
    if db.execute("SELECT count(*) FROM sqlite_master").fetchone()[0] == 0:
        return None
    if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise OzError(f"{path} is not an Oz log, and was left as it is. Move it away, or choose another folder.")
    if (found := format_of(db)) > FORMAT:
        raise OzError(
            f"{path} has format {found}, and this Oz reads up to {FORMAT}. It was left as it is. "
            "Upgrade oz-jupyter to open it, or copy out what this version can read with `oz salvage`."
        )
    if (row := db.execute("SELECT id FROM study").fetchone()) is None:
        raise unreadable(path, "it has lost its id")
    return str(row[0])


def unreadable(path: Path, cause: object) -> OzError:
    """Return the error for a file of the log that cannot be read."""
    return OzError(f"Cannot open {path}: {cause}. {IF_DAMAGED}")


def too_new(folder: Path, kind: str) -> OzError:
    """Return the error for a log that has a kind of event which this version does not know."""
    return OzError(
        f"{folder / LOG_FILE} has events from a newer Oz, such as {kind!r}, and was left as it is. Upgrade oz-jupyter "
        "to carry on. This version can read the rest with oz.read(folder), or copy it out with `oz salvage`."
    )


def microseconds(time: datetime) -> int:
    """Return a time as the log stores it, in microseconds since 1970."""
    return (time - _EPOCH) // _TICK


def time_at(ticks: int) -> datetime:
    """Return the time that the log stores as this number."""
    return _EPOCH + ticks * _TICK


def to_stored(event: Event) -> StoredEvent:
    """Return an event with its erasable fields apart from the rest."""
    data = event.body.model_dump(mode="json")
    content = {name: data.pop(name) for name in erasable(type(event.body))}
    envelope = (event.seq, microseconds(event.time), event.session, event.turn, event.actor, event.kind)
    return StoredEvent(*envelope, event.command, data, content or None)


def to_event(stored: StoredEvent, body: Body | None = None) -> Event:
    """Return a stored event as an `Event`, with its own body unless one is given."""
    seq, time, session, turn, actor, kind, command, data, content = stored
    body = body or FEATURES.read_body(kind, data | content if content else data)
    return Event(seq, time_at(time), session, turn, actor, kind, command, body)


def to_row(stored: StoredEvent) -> InboxRow:
    """Return an event as a row of the inbox."""
    return (*stored[:7], dump(stored.data), dump(stored.content) if stored.content else None)


def from_row(row: InboxRow) -> StoredEvent:
    """Return the event in a row of the inbox."""
    return StoredEvent(*row[:7], from_json(row[7]), from_json(row[8]) if row[8] else None)


@cache
def erasable(body: type[Body]) -> tuple[str, ...]:
    """Return the names of an event's fields that a withdrawal erases."""
    return tuple(name for name, field in body.model_fields.items() if ERASABLE in field.metadata)


dump = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
