"""Sessions, the events of the log, and what is replayed from them."""

from datetime import UTC, datetime
from typing import NamedTuple

from oz_jupyter.analysis.frames.columns.column import PARTICIPANT, PURPOSE, SESSION, TURN, FrameTable, Placement, keys
from oz_jupyter.core.columns import Column
from oz_jupyter.core.events.base import Event, known
from oz_jupyter.core.events.observed import Observed
from oz_jupyter.core.parts import Cell
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.features.procedure.columns import GROUP
from oz_jupyter.features.procedure.page import completion_code
from oz_jupyter.features.procedure.state import progress_of
from oz_jupyter.features.promotion.standings import Standing


class SessionRow(NamedTuple):
    """A row of `sessions()`."""

    session: SessionState
    left_out: str | None


class EventRow(NamedTuple):
    """A row of `events()`."""

    place: Placement
    event: Event


class CellRow(NamedTuple):
    """A row of `cells()`."""

    place: Placement
    notebook: str
    position: int
    cell: Cell


def client_time(event: Event) -> datetime | None:
    """Return the browser's time of an event, if a browser reported it."""
    return event.body.client_time.astimezone(UTC) if isinstance(event.body, Observed) else None


SEQ = "The event's place in the log, which gives the order"
CLIENT_TIME = "On the browser's clock, for what it reported. Take intervals from it; it may be set wrong"

SESSIONS = FrameTable[SessionRow](
    "sessions",
    "a participant's sitting",
    (
        Column("session", "text", SESSION, lambda r: r.session.id),
        Column("participant", "text", PARTICIPANT, lambda r: r.session.participant),
        Column("sitting", "int", "Counts from 1", lambda r: r.session.start.sitting),
        Column("purpose", "text", PURPOSE, lambda r: r.session.purpose),
        Column("status", "text", "`open`, `completed`, `abandoned` or `withdrawn`", lambda r: r.session.status),
        Column(
            "left_out",
            "text",
            "Why the other frames leave it out: `pilot`, `withdrawn` or `excluded`. Missing if it counts",
            lambda r: r.left_out,
        ),
        Column("excluded", "bool", "You have excluded it", lambda r: progress_of(r.session).excluded),
        Column("exclusion", "text", "The reason", lambda r: progress_of(r.session).exclusion),
        Column(
            "plan_row",
            "int?",
            "Its row of the plan, from its first block on. Missing for pilots and bots",
            lambda r: row.number if (row := progress_of(r.session).row) and r.session.purpose == "study" else None,
        ),
        Column("group", "text", GROUP, lambda r: progress_of(r.session).group),
        Column(
            "step",
            "text",
            "The step that it has reached",
            lambda r: (step := progress_of(r.session).step) and step.label,
        ),
        Column("consent", "bool?", "Their answer, if Oz asked", lambda r: progress_of(r.session).consent),
        Column("reconsent", "bool?", "Their answer after the debrief", lambda r: progress_of(r.session).reconsent),
        Column(
            "deviations",
            "int",
            "How often the researcher departed from the design",
            lambda r: progress_of(r.session).deviations,
        ),
        Column("recruiter_id", "text", "From the open link's address", lambda r: progress_of(r.session).recruiter_id),
        Column("completion_code", "text", "The code that they earned", lambda r: completion_code(r.session)),
        Column("design", "text", "The hash of its design", lambda r: progress_of(r.session).design.version or None),
        Column("oz_version", "text", "The version of Oz that started it", lambda r: r.session.start.oz_version),
        Column(
            "harnesses",
            "text",
            "Its agents' programs, with versions",
            lambda r: ", ".join(r.session.pool.versions) or None,
        ),
        Column(
            "models",
            "text",
            "The models that worked on it",
            lambda r: ", ".join(dict.fromkeys(turn.model for turn in r.session.turns.values() if turn.model)) or None,
        ),
        Column("imported", "text", "The format that it was imported from", lambda r: r.session.start.imported),
        Column(
            "out_of_reach",
            "text",
            "After a withdrawal, the copies that Oz could not erase",
            lambda r: "\n".join(r.session.erasure.copies) or None,
        ),
        Column(
            "started_at",
            "time",
            "When it was made, which may be before anybody came",
            lambda r: known(r.session.started_at),
        ),
        Column("ended_at", "time", "When it ended", lambda r: r.session.ended_at and known(r.session.ended_at)),
    ),
)

EVENTS = FrameTable[EventRow](
    "events",
    "one thing that happened",
    (
        Column("seq", "int", SEQ, lambda r: r.event.seq),
        Column("time", "time", "When the server logged it", lambda r: known(r.event.time)),
        Column("client_time", "time", CLIENT_TIME, lambda r: client_time(r.event)),
        *keys("int?"),
        Column("turn", "int?", TURN, lambda r: r.event.turn),
        Column("actor", "text", "`participant`, `operator`, `owner`, `backend` or `oz`", lambda r: r.event.actor),
        Column("kind", "text", "Such as `turn.asked`", lambda r: r.event.kind),
        Column("data", "data", "Its fields, as a dict", lambda r: r.event.body.plain()),
    ),
)

CELLS = FrameTable[CellRow](
    "cells",
    "a cell of a block's notebook, as the log rebuilds it: at the end, or with `cells(seq)` as of that event",
    (
        *keys(),
        Column("notebook", "text", "The notebook's name", lambda r: r.notebook),
        Column("position", "int", "Counts from 1", lambda r: r.position),
        Column("cell", "text", "The cell's id", lambda r: r.cell.id),
        Column("type", "text", "`code`, `markdown` or `raw`", lambda r: r.cell.type),
        Column("source", "text", "Its text. Needs `snapshots` and `edits` in `record`", lambda r: r.cell.source),
        Column("output", "text", "Of its last run, as text", lambda r: r.cell.output),
    ),
)

AUTOMATION = FrameTable[Standing](
    "automation",
    "a kind of request, by the settings of the latest session that has `promote`",
    (
        Column("kind", "text", "The kind of request", lambda s: s.kind),
        Column("level", "text", "Its level now", lambda s: s.level),
        Column("unedited", "int", "Drafts that went out untouched at that level", lambda s: s.unedited),
        Column("turns", "int", "Out of how many", lambda s: s.turns),
        Column("bound", "float", "The lower end of that share's 95% Wilson interval", lambda s: s.bound),
        Column("threshold", "float", "The bound that promotion needs", lambda s: s.threshold),
        Column("proposed", "text", "The level that the evidence speaks for, if it is another", lambda s: s.proposed),
    ),
)
