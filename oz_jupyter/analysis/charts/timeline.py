"""Turns a session into marks on a timeline, in lanes for the participant, operator, agents and study."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta

import pandas as pd

from oz_jupyter.core.events.agents import PermissionDecided, ToolCalled
from oz_jupyter.core.events.base import Body, Event, known
from oz_jupyter.core.events.turns import TurnAsked
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.features.notebook.events import CellEdited, CellFailed, CellRun
from oz_jupyter.features.outages.feature import Outage
from oz_jupyter.features.procedure.events import Deviated, FormAnswered
from oz_jupyter.features.procedure.state import progress_of
from oz_jupyter.features.team.feature import Remarked
from oz_jupyter.features.waits.feature import split_wait

LANES = ("participant", "operator", "agents", "study")
_MOMENTS: dict[type[Body], tuple[str, str]] = {
    TurnAsked: ("participant", "sends a message"),
    CellRun: ("participant", "runs a cell"),
    CellFailed: ("participant", "gets an error"),
    FormAnswered: ("participant", "sends a form"),
    Remarked: ("operator", "takes a note"),
    PermissionDecided: ("operator", "rules on a tool"),
    Deviated: ("study", "deviation"),
    Outage: ("study", "outage ends"),
}
OF_LANES: tuple[type[Body], ...] = (*_MOMENTS, CellEdited, ToolCalled)
_PAUSE = timedelta(seconds=5)
"""Edits that are closer together than this are one mark."""
TimelineMark = tuple[str, str, datetime | None, datetime | None]


def marks(session: SessionState, events: Iterable[Event]) -> pd.DataFrame:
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


def _of_events(events: Iterable[Event]) -> Iterator[TimelineMark]:
    typing: list[list[datetime]] = []
    for event in events:
        body, time = event.body, known(event.time)
        if isinstance(body, ToolCalled):
            yield "operator" if event.actor == "operator" else "agents", "calls a tool", time, None
        elif isinstance(body, CellEdited):
            if typing and event.time - typing[-1][1] < _PAUSE:
                typing[-1][1] = event.time
            else:
                typing.append([event.time, event.time])
        elif type(body) in _MOMENTS and (not isinstance(body, PermissionDecided) or body.operator):
            yield *_MOMENTS[type(body)], time, None
    yield from (("participant", "edits code", start, end) for start, end in typing)


def _of_state(session: SessionState) -> Iterator[TimelineMark]:
    for turn in session.turns.values():
        if turn.asked_at and turn.reply.answered_at:
            yield "participant", "waits", turn.asked_at, turn.reply.answered_at
        if turn.reply.source == "human" or turn.reply.operator:
            end = turn.reply.decided_at or turn.reply.answered_at
            start = end and end - timedelta(seconds=split_wait(turn).review_s or 0)
            yield "operator", "writes" if turn.reply.source == "human" else "reviews", start, end
        for attempt in (attempt for attempt in turn.attempts if not attempt.operator):
            doing = {"generate": "drafts", "review": "reviews", "check": "checks"}[attempt.role]
            yield "agents", f"{attempt.backend} {doing}", attempt.started_at, attempt.ended_at
    for block in progress_of(session).blocks:
        name = ", ".join(filter(None, [f"block {block.number}" if block.number else "practice", block.condition]))
        yield "study", name, block.started_at, block.ended_at
