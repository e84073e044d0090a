"""Calls of tools."""

from dataclasses import dataclass
from datetime import datetime

from oz_jupyter.core.columns import Column, FrameTable, SessionRecord, between
from oz_jupyter.core.events.agents import ToolCalled, ToolFinished
from oz_jupyter.core.events.base import Event, known
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.features.activity.vocabulary import StandardCall, standard_call
from oz_jupyter.features.endpoint.events import ProductCalled, ProductCallEnded
from oz_jupyter.features.leak_check.state import PrivatePaths
from oz_jupyter.features.procedure.placement import TURN, Placement, keys, placed_events


@dataclass
class CallRow:
    """A row of `tool_calls()`."""

    place: Placement
    event: Event
    called: ToolCalled
    call: StandardCall
    finished: ToolFinished | None = None
    ended_at: datetime | None = None


def _calls(record: SessionRecord) -> list[CallRow]:
    calls, latest = [], {}
    for place, event in placed_events(record, (ToolCalled, ToolFinished, ProductCalled, ProductCallEnded)):
        if isinstance(body := event.body, ToolCalled):
            latest[body.call] = CallRow(place, event, body, _standard(record.session, body))
            calls.append(latest[body.call])
        elif isinstance(body, ToolFinished) and (call := latest.get(body.call)):
            call.finished, call.ended_at = body, event.time
    return calls


def _standard(session: SessionState, called: ToolCalled) -> StandardCall:
    if called.application or session.start.imported:  # Those names are the researcher's own.
        return StandardCall(called.name, called.input)
    return standard_call(called.name, called.input, PrivatePaths.of(session).paths)


def _outcome(row: CallRow) -> str | None:
    session, turn, attempt = row.place.session, row.event.turn, row.called.attempt
    if row.finished or not session or session.start.imported:
        return row.finished.outcome if row.finished else None
    if isinstance(row.called, ProductCalled) and turn:
        return None if session.turns[turn].status == "open" else "cancelled"
    over = session.turns[turn].attempts[attempt - 1].ended_at if turn and attempt else session.ended_at
    return "cancelled" if over else None


TOOL_CALLS = FrameTable[CallRow](
    "tool_calls",
    "a call of a tool, by an agent or the operator",
    (
        *keys("int?"),
        Column("turn", "int?", TURN, lambda r: r.event.turn),
        Column("attempt", "int?", "As in `drafts()`. Missing for a call outside any draft", lambda r: r.called.attempt),
        Column("actor", "text", "`backend` or `operator`", lambda r: r.event.actor),
        Column(
            "tool", "text", "Its name, [spelled one way](activity.md#as-data) for every backend", lambda r: r.call.tool
        ),
        Column(
            "application",
            "bool",
            "It is the application's or the product's, and not the agent's own",
            lambda r: r.called.application,
        ),
        Column(
            "in_product",
            "bool",
            "It ran in the participant's own [product](endpoint.md)",
            lambda r: isinstance(r.called, ProductCalled),
        ),
        Column("input", "data", "Its arguments, spelled one way too", lambda r: r.call.input),
        Column("native_tool", "text", "Its name as the backend has it", lambda r: r.called.name),
        Column("native_input", "data", "Its arguments as the model wrote them", lambda r: r.called.input),
        Column("output", "text", "What it gave back", lambda r: r.finished and r.finished.output),
        Column(
            "outcome",
            "text",
            "`ok`, `error`, `denied`, or `cancelled` if its draft, turn or session ended first. Missing while it runs",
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
    _calls,
    lambda r: r.event.seq,
)
