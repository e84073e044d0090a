"""Frames that are gathered from events of a few kinds: tool calls, code, suggestions, labels and reruns."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from oz_jupyter.analysis.frames.columns.column import TURN, FrameTable, Placement, keys
from oz_jupyter.analysis.frames.columns.sessions import CLIENT_TIME, SEQ, EventRow, client_time
from oz_jupyter.analysis.frames.columns.turns import edit_distance, text
from oz_jupyter.core.columns import Column, between
from oz_jupyter.core.events.agents import ToolCalled, ToolFinished
from oz_jupyter.core.events.base import Event, known
from oz_jupyter.core.parts import EditPart, only, parts_of
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.features.completions.events import SuggestionAsked, SuggestionDrafted, SuggestionSent, SuggestionSettled
from oz_jupyter.features.notebook.events import CellEdited, CellFailed, CellFinished, CellRun, CellsChanged, EditSettled
from oz_jupyter.features.reruns.events import Rerun
from oz_jupyter.features.telemetry.events import Copied, Pasted

OF_CALLS = (ToolCalled, ToolFinished)
OF_CODE = (CellEdited, CellsChanged, CellRun, CellFinished, CellFailed, Copied, Pasted, EditSettled)
OF_SUGGESTIONS = (SuggestionAsked, SuggestionDrafted, SuggestionSent, SuggestionSettled)


@dataclass
class CallRow:
    """A row of `tool_calls()`."""

    place: Placement
    event: Event
    called: ToolCalled
    finished: ToolFinished | None = None
    ended_at: datetime | None = None


@dataclass
class SuggestionRow:
    """A row of `suggestions()`."""

    place: Placement
    asked: SuggestionAsked
    asked_at: datetime
    draft: str | None = None
    sent: SuggestionSent | None = None
    sent_at: datetime | None = None
    status: str = "unanswered"
    typed: bool = False


class LabelRow(NamedTuple):
    """A row of `labels()`."""

    place: Placement
    turn: int
    scheme: str
    coder: str
    label: str


class RerunRow(NamedTuple):
    """A row of `reruns()`."""

    place: Placement
    turn: TurnState
    rerun: Rerun


def calls_of(rows: Iterable[EventRow]) -> list[CallRow]:
    """Return a row for each tool call in these events."""
    calls, latest = [], {}
    for place, event in rows:
        if isinstance(body := event.body, ToolCalled):
            latest[event.session, body.call] = CallRow(place, event, body)
            calls.append(latest[event.session, body.call])
        elif isinstance(body, ToolFinished) and (call := latest.get((event.session, body.call))):
            call.finished, call.ended_at = body, event.time
    return calls


def suggestions_of(rows: Iterable[EventRow]) -> list[SuggestionRow]:
    """Return a row for each request for a completion in these events."""
    found: dict[tuple[str | None, str], SuggestionRow] = {}
    latest: dict[str | None, SuggestionRow] = {}
    for place, event in rows:
        match event.body:
            case SuggestionAsked() as asked:
                found[event.session, asked.ref] = latest[event.session] = SuggestionRow(place, asked, event.time)
            case SuggestionDrafted() as drafted if row := latest.get(event.session):
                row.draft = drafted.text or None
            case SuggestionSent() as sent if row := found.get((event.session, sent.ref)):
                row.sent, row.sent_at, row.status = sent, event.time, "sent"
            case SuggestionSettled() as settled if row := found.get((event.session, settled.ref)):
                row.status, row.typed = settled.status, settled.typed
    return list(found.values())


def _outcome(row: CallRow) -> str | None:
    session, turn, attempt = row.place.session, row.event.turn, row.called.attempt
    if row.finished or not session or session.start.imported:
        return row.finished.outcome if row.finished else None
    over = session.turns[turn].attempts[attempt - 1].ended_at if turn and attempt else session.ended_at
    return "cancelled" if over else None


def _field(row: EventRow, *names: str) -> object:
    return next((getattr(row.event.body, name) for name in names if hasattr(row.event.body, name)), None)


def _settled_edit(row: EventRow) -> EditPart | None:
    """Return the edit that a verdict is on. A later block empties the session's own list, so it is the turn's."""
    body, session = row.event.body, row.place.session
    if not (isinstance(body, EditSettled) and session and (turn := session.turns.get(row.event.turn or 0))):
        return None
    return next((edit for edit in only(EditPart, turn.reply.shown) if edit.id == body.edit), None)


def _cell(row: EventRow) -> object:
    return edit.cell if (edit := _settled_edit(row)) else _field(row, "cell")


def _code_text(row: EventRow) -> object:
    body = row.event.body
    if edit := _settled_edit(row):
        return edit.new
    if isinstance(body, CellsChanged):
        return "\n\n".join(cell.source for cell in body.added)
    return _field(row, "text", "source", "output")


TOOL_CALLS = FrameTable[CallRow](
    "tool_calls",
    "a call of a tool, by an agent or the operator",
    (
        *keys("int?"),
        Column("turn", "int?", TURN, lambda r: r.event.turn),
        Column("attempt", "int?", "As in `drafts()`. Missing for a call outside any draft", lambda r: r.called.attempt),
        Column("actor", "text", "`backend` or `operator`", lambda r: r.event.actor),
        Column("tool", "text", "Its name", lambda r: r.called.name),
        Column(
            "application", "bool", "It is the application's, and not the agent's own", lambda r: r.called.application
        ),
        Column("input", "data", "Its arguments", lambda r: r.called.input),
        Column("output", "text", "What it gave back", lambda r: r.finished and r.finished.output),
        Column(
            "outcome",
            "text",
            "`ok`, `error`, `denied`, or `cancelled` if its draft or session ended first. Missing while it runs",
            _outcome,
        ),
        Column("started_at", "time", "When it was asked for", lambda r: known(r.event.time)),
        Column(
            "seconds",
            "float",
            "How long it took, any wait for permission included",
            lambda r: between(known(r.event.time), r.ended_at and known(r.ended_at)),
        ),
    ),
)

CODE_EVENTS = FrameTable[EventRow](
    "code_events",
    "an edit, a run or its result, a copy, a paste, or a verdict on a proposed edit",
    (
        *keys("int?"),
        Column("turn", "int?", "The turn whose reply it is about", lambda r: r.event.turn),
        Column("seq", "int", SEQ, lambda r: r.event.seq),
        Column("time", "time", "When the server logged it", lambda r: known(r.event.time)),
        Column("client_time", "time", CLIENT_TIME, lambda r: client_time(r.event)),
        Column("kind", "text", "As in `events()`", lambda r: r.event.kind),
        Column(
            "by",
            "text",
            "Who made an edit or a run: `typing`, `assistant`, `completion`, `code block` (its buttons), `undo` (of an "
            "assistant's edit, or its redo) or `interface` (your own)",
            lambda r: _field(r, "by"),
        ),
        Column("cell", "text", "The cell's id", _cell),
        Column("edit", "text", "The id of the proposed edit that a verdict is on", lambda r: _field(r, "edit")),
        Column("start", "int?", "Of the characters that an edit replaced", lambda r: _field(r, "start")),
        Column("end", "int?", "Just past the last of those", lambda r: _field(r, "end")),
        Column("text", "text", "What was put in, proposed, run, printed, copied or pasted", _code_text),
        Column("error", "text", "What a run ended in", lambda r: _field(r, "error")),
        Column("place", "text", "Of a copy or paste: `notebook` or `chat`", lambda r: _field(r, "place")),
        Column(
            "status",
            "text",
            "Of a proposed edit: `applied`, `accepted`, `rejected`, `undone` or `conflict`",
            lambda r: _field(r, "status"),
        ),
    ),
)

SUGGESTIONS = FrameTable[SuggestionRow](
    "suggestions",
    "a request for an inline completion",
    (
        *keys("int?"),
        Column("suggestion", "int", "Counts from 1 in each session", lambda r: r.asked.number),
        Column("prefix", "text", "The code before the cursor", lambda r: r.asked.prefix),
        Column("draft", "text", "What a backend wrote", lambda r: r.draft),
        Column("text", "text", "What was sent", lambda r: r.sent and r.sent.text),
        Column("source", "text", "Who really wrote it", lambda r: r.sent and r.sent.source),
        Column("operator", "text", "Who sent it", lambda r: r.sent and r.sent.operator),
        Column(
            "status",
            "text",
            "How far it got: `unanswered`, `sent`, `dropped` (never shown), `shown`, `accepted` or `dismissed`",
            lambda r: r.status,
        ),
        Column("typed", "bool", "It was accepted by typing all of it out, and not with Tab", lambda r: r.typed),
        Column("asked_at", "time", "When it was asked for", lambda r: r.asked_at),
        Column("latency_s", "float", "Until it was sent", lambda r: between(r.asked_at, r.sent_at)),
    ),
)

LABELS = FrameTable[LabelRow](
    "labels",
    "one coder's latest label for a turn",
    (
        *keys(),
        Column("turn", "int", TURN, lambda r: r.turn),
        Column("scheme", "text", "Which question the label answers", lambda r: r.scheme),
        Column("coder", "text", "Who gave it", lambda r: r.coder),
        Column("label", "text", "The label", lambda r: r.label),
    ),
)

RERUNS = FrameTable[RerunRow](
    "reruns",
    "another backend's draft for a logged turn",
    (
        *keys(),
        Column("turn", "int", TURN, lambda r: r.turn.number),
        Column("run", "int", "Counts the calls of `rerun` from 1", lambda r: r.rerun.run),
        Column("backend", "text", "The other backend", lambda r: r.rerun.backend),
        Column("model", "text", "Its model", lambda r: r.rerun.model),
        Column("prompt", "text", "The participant's message", lambda r: text(r.turn.prompt)),
        Column("reply", "text", "The real reply", lambda r: text(r.turn.reply.shown)),
        Column("source", "text", "Who wrote that", lambda r: r.turn.reply.source),
        Column("draft", "text", "What the other backend wrote", lambda r: r.rerun.text),
        Column("error", "text", "Why it wrote nothing", lambda r: r.rerun.error),
        Column(
            "edit_distance",
            "int?",
            "From the draft to the real reply, in characters",
            lambda r: edit_distance(parts_of(r.rerun.text or ""), r.turn),
        ),
        Column("seconds", "float", "How long it took", lambda r: r.rerun.seconds),
        Column("input_tokens", "int?", "Cached tokens included", lambda r: r.rerun.input_tokens),
        Column("output_tokens", "int?", "As the provider counted them", lambda r: r.rerun.output_tokens),
        Column("cost_usd", "float", "At the list price, if that is known", lambda r: r.rerun.cost_usd),
    ),
)
