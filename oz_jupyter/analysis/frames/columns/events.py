"""The frames with a row for each event. They are too many to keep twice, so they are read as they are stored."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from operator import attrgetter
from typing import Any, NamedTuple

from oz_jupyter.core.columns import Column, FrameTable, SessionRecord
from oz_jupyter.core.events.base import UNKNOWN_TIME
from oz_jupyter.core.events.observed import Observed
from oz_jupyter.core.events.turns import PartShown, TurnAnswered
from oz_jupyter.features.notebook.events import CellEdited, CellFailed, CellFinished, CellRun, CellsChanged, EditSettled
from oz_jupyter.features.procedure.placement import TURN, Placement, keys, place_at
from oz_jupyter.features.procedure.state import progress_of
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.features.telemetry.events import Copied, Pasted
from oz_jupyter.log.format import StoredEvent, microseconds
from oz_jupyter.log.reading import LogReader

_REPLIES = (TurnAnswered.kind, PartShown.kind)
_CODE = (CellEdited, CellsChanged, CellRun, CellFinished, CellFailed, Copied, Pasted, EditSettled)
OF_CODE = (*_REPLIES, *(body.kind for body in _CODE))
"""The kinds of event that `code_events()` is made from."""
_UNKNOWN = microseconds(UNKNOWN_TIME)


class SpanStart(NamedTuple):
    """The event from which a session is somewhere else."""

    place: Placement
    seq: int


class Span(NamedTuple):
    """The keys of a session's events from `seq` on."""

    seq: int = 0
    session: str | None = None
    participant: str | None = None
    block: int | None = None
    condition: str | None = None
    task: str | None = None
    purpose: str | None = None
    counted: bool = True


class EventRow(NamedTuple):
    """A row of `events()` or `code_events()`."""

    span: Span
    event: StoredEvent
    fields: dict[str, Any]


def event_rows(log: LogReader, events: Iterable[StoredEvent], spans: Sequence[Span]) -> Iterator[EventRow]:
    """Yield a row for each of one session's events."""
    span, later = spans[0], list(spans[:0:-1])
    for event in events:
        while later and later[-1].seq <= event.seq:
            span = later.pop()
        fields = event.data | event.content if event.content else event.data
        # A browser's report is shown as it is stored, unless it needs the defaults of fields that it lacks.
        yield EventRow(span, event, fields if fields.keys() == _reported(event.kind) else log.event(event).body.plain())


def code_rows(rows: Iterable[EventRow]) -> Iterator[EventRow]:
    """Yield the rows about code, of those of the kinds `OF_CODE`. A verdict gets the cell and text of its edit."""
    edits: dict[tuple[int | None, str], dict[str, Any]] = {}
    for row in rows:
        fields, turn, kind = row.fields, row.event.turn, row.event.kind
        if kind in _REPLIES:
            edits |= {(turn, part["id"]): part for part in fields.get("parts", ()) if part["type"] == "edit"}
            continue
        if kind == EditSettled.kind and (edit := edits.get((turn, fields["edit"]))):
            fields |= {"cell": edit["cell"], "text": edit["new"]}
        elif kind == CellsChanged.kind:
            fields["text"] = "\n\n".join(cell["source"] for cell in fields["added"])
        elif "text" not in fields:
            fields["text"] = fields.get("source", fields.get("output"))
        yield row


@cache
def _reported(kind: str) -> set[str] | None:
    body = FEATURES.body_class(kind)
    return set(body.model_fields) if issubclass(body, Observed) else None


def _span_starts(record: SessionRecord) -> Iterator[SpanStart]:
    edges = (seq for block in progress_of(record.session).blocks for seq in (block.entered, block.span[1] + 1))
    return (SpanStart(place_at(record.session, seq), seq) for seq in sorted({0, *edges}))


def _field(name: str) -> Callable[[EventRow], object]:
    return lambda row: row.fields.get(name)


SPANS = FrameTable[SpanStart]("spans", "a part of a session", keys("int?"), _span_starts, lambda r: r.seq)

KEYS = [Column[EventRow](key.name, key.kind, key.meaning, attrgetter(f"span.{key.name}")) for key in keys("int?")]
_WHEN = (
    Column[EventRow]("seq", "int", "The event's place in the log, which gives the order", attrgetter("event.seq")),
    Column[EventRow](
        "time", "time", "When the server logged it", lambda r: None if r.event.time == _UNKNOWN else r.event.time
    ),
    Column[EventRow](
        "client_time",
        "time",
        "On the browser's clock, for what it reported. Take intervals from it; it may be set wrong",
        lambda r: r.event.data["client_time"] if _reported(r.event.kind) else None,
    ),
)

EVENTS = FrameTable[EventRow](
    "events",
    "one thing that happened",
    (
        *_WHEN,
        *KEYS,
        Column("turn", "int?", TURN, attrgetter("event.turn")),
        Column("actor", "text", "`participant`, `operator`, `owner`, `backend` or `oz`", attrgetter("event.actor")),
        Column("kind", "text", "Such as `turn.asked`", attrgetter("event.kind")),
        Column("data", "data", "Its fields, as a dict", attrgetter("fields")),
    ),
)

CODE_EVENTS = FrameTable[EventRow](
    "code_events",
    "an edit, a run or its result, a copy, a paste, or a verdict on a proposed edit",
    (
        *KEYS,
        Column("turn", "int?", "The turn whose reply it is about", lambda r: r.event.turn),
        *_WHEN,
        Column("kind", "text", "As in `events()`", lambda r: r.event.kind),
        Column(
            "by",
            "text",
            "Who made an edit or a run: `typing`, `assistant`, `completion`, `code block` (its buttons), `undo` (of an "
            "assistant's edit, or its redo) or `interface` (your own)",
            _field("by"),
        ),
        Column("cell", "text", "The cell's id", _field("cell")),
        Column("edit", "text", "The id of the proposed edit that a verdict is on", _field("edit")),
        Column("start", "int?", "Of the characters that an edit replaced", _field("start")),
        Column("end", "int?", "Just past the last of those", _field("end")),
        Column("text", "text", "What was put in, proposed, run, printed, copied or pasted", _field("text")),
        Column("error", "text", "What a run ended in", _field("error")),
        Column("place", "text", "Of a copy or paste: `notebook` or `chat`", _field("place")),
        Column(
            "status",
            "text",
            "Of a proposed edit: `applied`, `accepted`, `rejected`, `undone` or `conflict`",
            _field("status"),
        ),
    ),
)
