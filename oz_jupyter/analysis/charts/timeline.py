"""Turns a session into marks on a timeline, in lanes for the participant, operator, agents and study."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta

import pandas as pd

from oz_jupyter.analysis.frames.waits import split
from oz_jupyter.model import events as e
from oz_jupyter.model.events import course as k
from oz_jupyter.model.events import telemetry as t
from oz_jupyter.model.state.session import SessionState

LANES = ("participant", "operator", "agents", "study")
_MOMENTS: dict[type[e.Body], tuple[str, str]] = {
    e.TurnAsked: ("participant", "sends a message"),
    t.CellRun: ("participant", "runs a cell"),
    t.CellFailed: ("participant", "gets an error"),
    k.FormAnswered: ("participant", "sends a form"),
    e.Remarked: ("operator", "takes a note"),
    e.PermissionDecided: ("operator", "rules on a tool"),
    k.Deviated: ("study", "deviation"),
    k.Outage: ("study", "outage ends"),
}
OF_LANES: tuple[type[e.Body], ...] = (*_MOMENTS, t.CellEdited, e.ToolCalled)
_PAUSE = timedelta(seconds=5)
"""Edits that are closer together than this are one mark."""
TimelineMark = tuple[str, str, datetime | None, datetime | None]


def marks(session: SessionState, events: Iterable[e.Event]) -> pd.DataFrame:
    """Return a row for each mark on a session's timeline, with `start` and `end` in minutes."""
    found = [
        (lane, what, start, end or start)
        for lane, what, start, end in (*_of_events(events), *_of_state(session))
        if start
    ]
    zero = min((start for _, _, start, _ in found), default=session.started_at)
    rows = [
        (lane, what, (start - zero).total_seconds() / 60, (end - zero).total_seconds() / 60)
        for lane, what, start, end in found
    ]
    return pd.DataFrame(rows, columns=["lane", "what", "start", "end"])


def _of_events(events: Iterable[e.Event]) -> Iterator[TimelineMark]:
    typing: list[list[datetime]] = []
    for event in events:
        body, time = event.body, e.known(event.time)
        if isinstance(body, e.ToolCalled):
            yield "operator" if event.actor == "operator" else "agents", "calls a tool", time, None
        elif isinstance(body, t.CellEdited):
            if typing and event.time - typing[-1][1] < _PAUSE:
                typing[-1][1] = event.time
            else:
                typing.append([event.time, event.time])
        elif type(body) in _MOMENTS and (not isinstance(body, e.PermissionDecided) or body.operator):
            yield *_MOMENTS[type(body)], time, None
    yield from (("participant", "edits code", start, end) for start, end in typing)


def _of_state(session: SessionState) -> Iterator[TimelineMark]:
    for turn in session.turns.values():
        if turn.asked_at and turn.answered_at:
            yield "participant", "waits", turn.asked_at, turn.answered_at
        if turn.source == "human" or turn.operator:
            end = turn.decided_at or turn.answered_at
            start = end and end - timedelta(seconds=split(turn).review_s or 0)
            yield "operator", "writes" if turn.source == "human" else "reviews", start, end
        for attempt in (attempt for attempt in turn.attempts if not attempt.operator):
            doing = {"generate": "drafts", "review": "reviews", "check": "checks"}[attempt.role]
            yield "agents", f"{attempt.backend} {doing}", attempt.started_at, attempt.ended_at
    for block in session.course.blocks:
        name = ", ".join(filter(None, [f"block {block.number}" if block.number else "practice", block.condition]))
        yield "study", name, block.started_at, block.ended_at
