"""The one declaration of each frame's columns: name, dtype, and where the value comes from."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from datetime import UTC
from typing import Generic, NamedTuple, TypeVar

import pandas as pd

from oz_jupyter.model.events import Event
from oz_jupyter.model.parts import Cell, Parts, data_of, text_of
from oz_jupyter.model.state import SessionState, TurnState
from oz_jupyter.model.telemetry import Observed

R = TypeVar("R")

# Missing text is NaN, as in pandas' own default, so that comparing it gives False and not an error.
TEXT = pd.StringDtype(na_value=float("nan"))
TIME = "datetime64[us, UTC]"


@dataclass(frozen=True)
class Column(Generic[R]):
    name: str
    dtype: str | pd.StringDtype
    value: Callable[[R], object]


class TurnRow(NamedTuple):
    session: SessionState
    turn: TurnState


class CellRow(NamedTuple):
    session: SessionState
    notebook: str
    position: int
    cell: Cell


def frame(columns: Sequence[Column[R]], rows: Sequence[R]) -> pd.DataFrame:
    return pd.DataFrame({c.name: pd.Series([c.value(row) for row in rows], dtype=c.dtype) for c in columns})


def _text(parts: Parts | None) -> str | None:
    return text_of(parts) if parts else None


def _as_written(turn: TurnState) -> str | None:
    return next((each.written for each in turn.attempts if each.draft is turn.draft), None) or _text(turn.draft)


def _data(parts: Parts | None) -> object:
    # A copy, so that changing a cell of one frame does not change the next.
    return deepcopy(data_of(parts or ()))


def _latency(turn: TurnState) -> float | None:
    return (turn.answered_at - turn.asked_at).total_seconds() if turn.answered_at and turn.asked_at else None


TURNS: Sequence[Column[TurnRow]] = (
    Column("session", TEXT, lambda r: r.session.id),
    Column("participant", TEXT, lambda r: r.session.participant),
    # A session that follows no design is one block, with no condition or task.
    Column("block", "int64", lambda r: 1),
    Column("turn", "int64", lambda r: r.turn.number),
    Column("condition", TEXT, lambda r: None),
    Column("task", TEXT, lambda r: None),
    Column("status", TEXT, lambda r: r.turn.status),
    Column("level", TEXT, lambda r: r.turn.level),
    Column("backend", TEXT, lambda r: r.turn.backend),
    Column("source", TEXT, lambda r: r.turn.source),
    Column("operator", TEXT, lambda r: r.turn.operator),
    Column("decision", TEXT, lambda r: r.turn.decision),
    Column("prompt", TEXT, lambda r: _text(r.turn.prompt)),
    Column("draft", TEXT, lambda r: _as_written(r.turn)),
    Column("reply", TEXT, lambda r: _text(r.turn.shown)),
    Column("prompt_data", "object", lambda r: _data(r.turn.prompt)),
    Column("reply_data", "object", lambda r: _data(r.turn.shown)),
    Column("asked_at", TIME, lambda r: r.turn.asked_at),
    Column("answered_at", TIME, lambda r: r.turn.answered_at),
    Column("latency_s", "float64", lambda r: _latency(r.turn)),
    Column("permission_s", "float64", lambda r: r.turn.permission_s),
    Column("displayed_at", TIME, lambda r: r.turn.displayed_at),
    Column("rating", TEXT, lambda r: r.turn.rating),
    Column("cue", TEXT, lambda r: r.turn.cue),
    Column("model", TEXT, lambda r: r.turn.model),
    Column("input_tokens", "Int64", lambda r: r.turn.input_tokens),
    Column("output_tokens", "Int64", lambda r: r.turn.output_tokens),
    Column("rehearsal", "bool", lambda r: r.turn.rehearsal),
)

SESSIONS: Sequence[Column[SessionState]] = (
    Column("session", TEXT, lambda s: s.id),
    Column("participant", TEXT, lambda s: s.participant),
    Column("sitting", "int64", lambda s: s.sitting),
    Column("purpose", TEXT, lambda s: s.purpose),
    Column("status", TEXT, lambda s: s.status),
    # No event excludes a session or gives it a row of a plan.
    Column("excluded", "bool", lambda s: False),
    Column("plan_row", "Int64", lambda s: None),
    Column("started_at", TIME, lambda s: s.started_at),
    Column("ended_at", TIME, lambda s: s.ended_at),
)

EVENTS: Sequence[Column[Event]] = (
    Column("seq", "int64", lambda e: e.seq),
    Column("time", TIME, lambda e: e.time),
    Column("client_time", TIME, lambda e: e.body.client_time.astimezone(UTC) if isinstance(e.body, Observed) else None),
    Column("session", TEXT, lambda e: e.session),
    Column("turn", "Int64", lambda e: e.turn),
    Column("actor", TEXT, lambda e: e.actor),
    Column("kind", TEXT, lambda e: e.kind),
    Column("data", "object", lambda e: e.body.plain()),
)

CELLS: Sequence[Column[CellRow]] = (
    Column("session", TEXT, lambda r: r.session.id),
    Column("participant", TEXT, lambda r: r.session.participant),
    Column("notebook", TEXT, lambda r: r.notebook),
    Column("position", "int64", lambda r: r.position),
    Column("cell", TEXT, lambda r: r.cell.id),
    Column("type", TEXT, lambda r: r.cell.type),
    Column("source", TEXT, lambda r: r.cell.source),
    Column("output", TEXT, lambda r: r.cell.output),
)
