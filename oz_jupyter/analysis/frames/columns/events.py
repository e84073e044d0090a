"""The frames with a row for each event. They are too many to keep twice, so they are read as they are stored."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress, pairwise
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
_REPORTS = {kind: len(body.model_fields) for kind, body in FEATURES.bodies.items() if issubclass(body, Observed)}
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


class EventRun(NamedTuple):
    """The events of one span. A column gives its values for them all at once, which is much quicker."""

    span: Span
    events: list[StoredEvent]
    fields: list[dict[str, Any]]


def event_runs(log: LogReader, events: Iterable[StoredEvent], spans: Sequence[Span]) -> Iterator[EventRun]:
    """Yield one session's events, span by span."""
    listed = list(events)
    cuts = [bisect_left(listed, (span.seq,)) for span in spans]
    for span, (start, end) in zip(spans, pairwise([*cuts, len(listed)]), strict=True):
        own = listed[start:end]
        fields = [event.data | event.content if event.content else event.data for event in own]
        # A browser's report is shown as it is stored, unless it needs the defaults of fields that it lacks.
        for at in [at for at, event in enumerate(own) if len(fields[at]) != _REPORTS.get(event.kind)]:
            fields[at] = log.event(own[at]).body.plain()
        yield EventRun(span, own, fields)


def code_runs(runs: Iterable[EventRun]) -> Iterator[EventRun]:
    """Yield the events about code, of those of the kinds `OF_CODE`. A verdict gets the cell and text of its edit."""
    edits: dict[tuple[int | None, str], dict[str, Any]] = {}
    for span, events, all_fields in runs:
        for event, fields in zip(events, all_fields, strict=True):
            if (kind := event.kind) in _REPLIES:
                edits |= {(event.turn, part["id"]): part for part in fields.get("parts", ()) if part["type"] == "edit"}
            elif "text" in fields:
                continue
            elif kind == EditSettled.kind and (edit := edits.get((event.turn, fields["edit"]))):
                fields |= {"cell": edit["cell"], "text": edit["new"]}
            elif kind == CellsChanged.kind:
                fields["text"] = "\n\n".join(cell["source"] for cell in fields["added"])
            else:
                fields["text"] = fields.get("source", fields.get("output"))
        wanted = [event.kind not in _REPLIES for event in events]
        yield EventRun(span, list(compress(events, wanted)), list(compress(all_fields, wanted)))


def _span_starts(record: SessionRecord) -> Iterator[SpanStart]:
    edges = (seq for block in progress_of(record.session).blocks for seq in (block.entered, block.span[1] + 1))
    return (SpanStart(place_at(record.session, seq), seq) for seq in sorted({0, *edges}))


def _field(name: str) -> Callable[[EventRun], object]:
    return lambda run: [fields.get(name) for fields in run.fields]


def _stored(name: str) -> Callable[[EventRun], object]:
    return lambda run: map(attrgetter(name), run.events)


def _key(name: str) -> Callable[[EventRun], object]:
    return lambda run: [getattr(run.span, name)] * len(run.events)


SPANS = FrameTable[SpanStart]("spans", "a part of a session", keys("int?"), _span_starts, lambda r: r.seq)

_KEYS = [Column[EventRun](key.name, key.kind, key.meaning, _key(key.name)) for key in keys("int?")]
_WHEN = (
    Column[EventRun]("seq", "int", "The event's place in the log, which gives the order", _stored("seq")),
    Column[EventRun](
        "time",
        "time",
        "When the server logged it",
        lambda run: [None if event.time == _UNKNOWN else event.time for event in run.events],
    ),
    Column[EventRun](
        "client_time",
        "time",
        "On the browser's clock, for what it reported. Take intervals from it; it may be set wrong",
        lambda run: [event.data["client_time"] if event.kind in _REPORTS else None for event in run.events],
    ),
)

EVENTS = FrameTable[EventRun](
    "events",
    "one thing that happened",
    (
        *_WHEN,
        *_KEYS,
        Column("turn", "int?", TURN, _stored("turn")),
        Column("actor", "text", "`participant`, `operator`, `owner`, `backend` or `oz`", _stored("actor")),
        Column("kind", "text", "Such as `turn.asked`", _stored("kind")),
        Column("data", "data", "Its fields, as a dict", attrgetter("fields")),
    ),
)

CODE_EVENTS = FrameTable[EventRun](
    "code_events",
    "an edit, a run or its result, a copy, a paste, or a verdict on a proposed edit",
    (
        *_KEYS,
        Column("turn", "int?", "The turn whose reply it is about", _stored("turn")),
        *_WHEN,
        Column("kind", "text", "As in `events()`", _stored("kind")),
        Column(
            "by",
            "text",
            "Who made an edit or a run: `typing`, `assistant`, `completion`, `code block` (its buttons), `undo` (of an "
            "assistant's edit, or its redo), `interface` (your own) or `file` (a change to a project's file)",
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
