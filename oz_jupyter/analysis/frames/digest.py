"""The rows of `turns()` as they are kept beside the events, so that a reader need not fold a long log to get them."""

import hashlib
import json
from collections.abc import Iterator
from datetime import datetime
from functools import cache

from oz_jupyter.analysis.frames.columns.turns import TURNS, turn_row
from oz_jupyter.log.digest import ABOUT, DigestRow
from oz_jupyter.log.format import microseconds
from oz_jupyter.model.inclusion import SessionSummary
from oz_jupyter.model.state.session import SessionState
from oz_jupyter.model.state.turn import TurnState
from oz_jupyter.model.version import VERSION

_REVISION = 2
"""Goes up when a column's value is worked out differently."""


@cache
def edition() -> str:
    """A digest that another version of Oz wrote is passed over, and written again."""
    columns = [(column.name, column.kind) for column in TURNS.columns]
    return hashlib.sha256(repr((VERSION, _REVISION, columns)).encode()).hexdigest()[:16]


def rows_since(session: SessionState, position: int) -> Iterator[DigestRow]:
    """Those that may have changed. An open turn can change with another, and an erasure takes every row."""
    yield DigestRow(session.id, ABOUT, 0, json.dumps(SessionSummary.of(session)))
    changed = (
        session.turns if session.status == "withdrawn" else {*session.changed.since(position), *session.open_turns}
    )
    for turn in map(session.turns.__getitem__, changed):
        yield DigestRow(session.id, turn.number, turn.seq, _line(session, turn))


def _line(session: SessionState, turn: TurnState) -> str:
    row, values = turn_row(session, turn), dict[str, object](seq=turn.seq)
    for column in TURNS.columns:
        if (value := column.value(row)) is not None:
            plain = json.dumps(value) if column.kind == "data" else value
            values[column.name] = microseconds(plain) if isinstance(plain, datetime) else plain
    return json.dumps(values, ensure_ascii=False, separators=(",", ":"))
