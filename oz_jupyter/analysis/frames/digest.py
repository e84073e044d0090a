"""Makes the rows of `turns()` that are cached beside the events, so that a reader need not fold a long log."""

import hashlib
import json
from collections.abc import Iterator
from datetime import datetime
from functools import cache

from oz_jupyter.analysis.frames.columns.turns import TURNS, turn_row
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.core.version import VERSION
from oz_jupyter.features.procedure.inclusion import SessionSummary
from oz_jupyter.log.digest import DigestRow, SessionLine, TurnLine
from oz_jupyter.log.format import microseconds

_REVISION = 2
"""Goes up when a column's value is worked out differently."""


@cache
def edition() -> str:
    """Return a hash of the version and columns. A digest of another edition is ignored, and written again."""
    columns = [(column.name, column.kind) for column in TURNS.columns]
    return hashlib.sha256(repr((VERSION, _REVISION, columns)).encode()).hexdigest()[:16]


def rows_since(session: SessionState, position: int) -> Iterator[DigestRow]:
    """Yield the rows that may have changed since a position. That includes open turns, and all after an erasure."""
    yield SessionLine(session.id, json.dumps(SessionSummary.of(session)))
    changed = (
        session.turns
        if session.status == "withdrawn"
        else {*session.changes.turns.since(position), *session.open_turns}
    )
    for turn in map(session.turns.__getitem__, changed):
        yield TurnLine(session.id, turn.seq, _line(session, turn))


def _line(session: SessionState, turn: TurnState) -> str:
    row, values = turn_row(session, turn), dict[str, object](seq=turn.seq)
    for column in TURNS.columns:
        if (value := column.value(row)) is not None:
            plain = json.dumps(value) if column.kind == "data" else value
            values[column.name] = microseconds(plain) if isinstance(plain, datetime) else plain
    return json.dumps(values, ensure_ascii=False, separators=(",", ":"))
