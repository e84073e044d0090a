"""Writes a new log from whatever can be read of a damaged one, or of one in a newer format."""

import json
import re
import sqlite3
import uuid
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import cast, get_args

from oz_jupyter.core.commands import participant_and_sitting
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import Actor, Event, Unrecognised
from oz_jupyter.core.events.sessions import SessionEnded, SessionErased, SessionStarted
from oz_jupyter.core.folds.fold import fold_stored
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.files.atomic import atomic_write
from oz_jupyter.files.paths import LOG_FILE
from oz_jupyter.log.format import (
    COLUMNS,
    INSERT,
    MALFORMED,
    InboxRow,
    create,
    erasable,
    from_row,
    time_at,
    to_event,
    to_row,
    to_stored,
)
from oz_jupyter.log.pages import rows_in
from oz_jupyter.log.salvage_folders import filed_events
from oz_jupyter.log.session_files import SessionFiles

SET_ASIDE = "set-aside.jsonl"
_NAMES = COLUMNS.split(", ")


@dataclass
class Salvage:
    """What was found in a damaged log."""

    study: str | None = None
    expected: int = 0
    """How many events there were, as far as the file still tells."""
    kept: dict[int, InboxRow] = field(default_factory=dict)
    aside: dict[int, InboxRow] = field(default_factory=dict)
    """Readable, but malformed, from a newer version, or meaningless without an event that is lost."""
    restarted: dict[str, InboxRow] = field(default_factory=dict)
    """A start for each session that lost its own."""
    emptied: int = 0
    """How many of those kept have lost their content."""

    @property
    def lost(self) -> int:
        return self.expected - len(self.kept) - len(self.aside)


def salvage(source: Path, target: Path, study: str | None) -> Salvage:
    """Write what can be read of the log in `source` to `target`. `study` is the id to use if the log lost its own."""
    found = _read(source)
    if not found.kept and not found.aside:
        raise OzError(f"No event can be read in {source / LOG_FILE}. It was left as it is.")
    _restart_sessions(found)
    while _set_orphans_aside(found):  # One that failed half-way may have made a later one seem to fit.
        pass
    with closing(sqlite3.connect(target / LOG_FILE)) as db, db:
        create(db, found.study or study or uuid.uuid4().hex)
        db.executemany(INSERT, sorted([*found.kept.values(), *found.restarted.values()]))
    _copy_files(found, source, target)
    if found.aside:
        rows = (dict(zip(_NAMES, row, strict=True)) for _, row in sorted(found.aside.items()))
        lines = (json.dumps(row, ensure_ascii=False, default=repr) + "\n" for row in rows)
        with (target / SET_ASIDE).open("a", encoding="utf-8") as file:
            file.writelines(lines)
    return found


def erase_set_aside(folder: Path, session: str) -> None:
    """Remove one session's rows from what a salvage set aside. In a malformed row, any field may hold their words."""
    path, mark = folder / SET_ASIDE, f'"session": {json.dumps(session, ensure_ascii=False)},'.encode()
    if path.exists() and mark in (whole := path.read_bytes()):
        with atomic_write(path, temporary_name="set-aside.partial") as temporary:
            temporary.write_bytes(b"".join(line for line in whole.splitlines(keepends=True) if mark not in line))


def _copy_files(found: Salvage, source: Path, target: Path) -> None:
    """Copy each whole file that a kept event names by its hash, such as an attachment."""
    for row in found.kept.values():
        for sha256 in set(re.findall(r'"sha256": ?"([0-9a-f]{64})"', row[8] or "")):
            with suppress(OzError):
                SessionFiles(target, row[2] or "").put(SessionFiles(source, row[2] or "").read(sha256))


def _read(source: Path) -> Salvage:
    found, rows, bases = Salvage(), dict[int, InboxRow](), dict[str, int]()
    for values in rows_in(source / LOG_FILE, len(_NAMES)) if (source / LOG_FILE).exists() else ():
        match values:
            case (int(seq), None, int(), _, _, actor, str(), *_) if actor in get_args(Actor):
                rows[seq] = cast(InboxRow, (seq, *values[2:]))
            case (_, str(), str(folder), int(base), int(), int(), *_):
                bases[folder] = base
            case (1, str(study), None, *_) if re.fullmatch("[0-9a-f]{32}", study):
                found.study = study
            case (_, "events" | "inbox", int(last), None, *_):  # SQLite's own count.
                found.expected = last
    for event in filed_events(source, bases, max([found.expected, *rows])):
        if event.content or event.seq not in rows:
            rows[event.seq] = to_row(event)
    # The database may be older than the folders, and still have words that have been erased since.
    erased_at = {row[2]: seq for seq, row in rows.items() if row[5] == SessionErased.kind}
    for seq, stored in rows.items():
        row = (*stored[:8], None) if seq < erased_at.get(stored[2], 0) else stored
        (found.kept if _well_formed(row) else found.aside)[seq] = row
    erased = {row[2] for row in found.kept.values() if row[5] == SessionEnded.kind and "withdrawn" in row[7]}
    bare = (row for row in found.kept.values() if not row[8] and row[2] not in erased)
    found.emptied = sum(bool(erasable(FEATURES.body_class(row[5]))) for row in bare)
    found.expected = max([found.expected, *rows])
    return found


def _well_formed(row: InboxRow) -> bool:
    try:
        return not isinstance(to_event(from_row(row)).body, Unrecognised)
    except MALFORMED:
        return False


def _restart_sessions(found: Salvage) -> None:
    """Make a start for each session that lost its own, so that one lost page does not cost a whole session."""
    started, taken = set(), {*found.kept}
    for seq, row in sorted(found.kept.items()):
        session, kind = row[2], row[5]
        if session is None or session in started:
            continue
        started.add(session)
        if kind != SessionStarted.kind and (free := next((at for at in range(seq, 0, -1) if at not in taken), None)):
            taken.add(free)
            participant, sitting = participant_and_sitting(session)
            body = SessionStarted(participant=participant, sitting=sitting, purpose="study", oz_version="salvaged")
            start = Event(free, time_at(row[1]), session, None, "owner", body.kind, None, body)
            found.restarted[session] = to_row(to_stored(start))


def _set_orphans_aside(found: Salvage) -> bool:
    state, before = FEATURES.new_state(), len(found.kept)
    for row in sorted([*found.kept.values(), *found.restarted.values()]):
        try:
            fold_stored(state, to_event(from_row(row)))
        except OzError:
            found.aside[row[0]] = found.kept.pop(row[0])
    return len(found.kept) < before
