"""The `permissions()` frame, and the columns of `turns()` for plans and cards."""

from dataclasses import dataclass

from oz_jupyter.core.columns import Column, FrameTable, SessionRecord, TurnColumns, TurnSubject, between
from oz_jupyter.core.events.agents import PermissionAsked, PermissionDecided
from oz_jupyter.core.events.base import Event
from oz_jupyter.core.state.work import ShownRequest
from oz_jupyter.core.views.work import shown_cards, shown_plan
from oz_jupyter.features.activity.state import TurnActivity
from oz_jupyter.features.activity.vocabulary import StandardCall, standard_call
from oz_jupyter.features.leak_check.state import PrivatePaths
from oz_jupyter.features.procedure.placement import TURN, Placement, keys, placed_events


@dataclass
class RequestRow:
    """A row of `permissions()`."""

    place: Placement
    event: Event
    asked: PermissionAsked
    call: StandardCall
    shown: ShownRequest | None
    decided: PermissionDecided | None = None
    waited_s: float | None = None


def _requests(record: SessionRecord) -> list[RequestRow]:
    session, rows = record.session, dict[int, RequestRow]()
    shown = {
        request.number: request for turn in session.turns.values() for request in turn.reply.work.requests.values()
    }
    for place, event in placed_events(record, (PermissionAsked, PermissionDecided)):
        if isinstance(body := event.body, PermissionAsked):
            call = StandardCall(body.name, body.input)
            if body.action != "application":
                call = standard_call(body.name, body.input, PrivatePaths.of(session).paths)
            rows[body.request] = RequestRow(place, event, body, call, shown.get(body.request))
        elif isinstance(body, PermissionDecided) and (row := rows.get(body.request)):
            row.decided, row.waited_s = body, between(row.event.time, event.time)
    return list(rows.values())


def _answered(row: RequestRow) -> PermissionDecided | None:
    return row.decided if row.decided and row.decided.cause in ("operator", "participant") else None


def _decision_s(row: RequestRow) -> float | None:
    if (answer := _answered(row)) is None:
        return None
    return row.waited_s if answer.cause == "operator" else row.shown.decision_s if row.shown else None


PERMISSIONS = FrameTable[RequestRow](
    "permissions",
    "a request for permission, by an agent or by hand",
    (
        *keys("int?"),
        Column("turn", "int?", TURN, lambda r: r.event.turn),
        Column("attempt", "int?", "As in `drafts()`. Missing for a request by hand", lambda r: r.asked.attempt),
        Column("actor", "text", "Who asked: `backend` or `operator`", lambda r: r.event.actor),
        Column("tool", "text", "As in `tool_calls()`", lambda r: r.call.tool),
        Column("input", "data", "As in `tool_calls()`", lambda r: r.call.input),
        Column("decider", "text", "Whose it was to allow: `operator` or `participant`", lambda r: r.asked.decider),
        Column("asked_at", "time", "When the request was made", lambda r: r.event.time),
        Column(
            "shown_at", "time", "When it was sent to the participant's chat", lambda r: r.shown and r.shown.shown_at
        ),
        Column(
            "outcome",
            "text",
            "`allowed` or `denied` by a person, or else `no answer`, `settings changed` or `call ended`",
            lambda r: (
                r.decided and (("allowed" if r.decided.allowed else "denied") if _answered(r) else r.decided.cause)
            ),
        ),
        Column(
            "by",
            "text",
            "Who answered: `operator` or `participant`",
            lambda r: (answer := _answered(r)) and answer.cause,
        ),
        Column(
            "decision_s",
            "float",
            "Their time to decide. The participant's runs from `shown_at`, less pauses and outages",
            _decision_s,
        ),
    ),
    _requests,
    lambda r: r.event.seq,
)


def _cards(row: TurnSubject) -> object:
    return [card.model_dump(exclude={"request"}) for card in shown_cards(row.session, row.turn)] or None


COLUMNS = TurnColumns(
    "reply_data",
    Column(
        "plan",
        "data",
        "The [plan](activity.md) as the participant last saw it",
        lambda r: [step.model_dump() for step in shown_plan(r.turn)] or None,
    ),
    Column("cards", "data", "The cards that they saw, whether an agent's or the operator's", _cards),
    Column(
        "redirected",
        "bool",
        "They stopped it with a message that said what to do instead",
        lambda r: TurnActivity.of(r.turn).redirected,
    ),
)
