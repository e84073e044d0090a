"""A request for permission on its way to the participant: past the level, the leak check and pacing."""

from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from typing import Literal

from oz_jupyter.core.events.agents import PermissionAsked
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.events.work import PermissionFlagged, PermissionReferred
from oz_jupyter.core.feature import Timer
from oz_jupyter.core.parts import CardKind, CardPart
from oz_jupyter.core.rules import delivery
from oz_jupyter.core.rules.holds import objection
from oz_jupyter.core.rules.permission_requests import close_request, needs_operator, passes_by_itself
from oz_jupyter.core.settings.permissions import ActionKind
from oz_jupyter.core.state.agents import PendingPermission
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.features.activity import wording
from oz_jupyter.features.activity.cards import card_id
from oz_jupyter.features.pacing.feature import TurnPace

AskedKind = Literal["command", "read", "edit"]
"""What an agent can ask a participant about, and so the operator too."""
_ACTIONS: dict[AskedKind, ActionKind] = {"command": "shell", "read": "read", "edit": "write"}
_KINDS: dict[ActionKind, CardKind] = {"shell": "command", "cell": "command", "read": "read", "write": "edit"}


def request_by_hand(number: int, kind: AskedKind, subject: str, wait_s: float) -> PermissionAsked:
    """Return the operator's own request. Nothing runs if it is allowed."""
    return PermissionAsked(
        request=number,
        attempt=None,
        action=_ACTIONS[kind],
        name=_ACTIONS[kind],
        isolated=True,
        wait_s=wait_s,
        decider="participant",
        input={"command" if kind == "command" else "path": subject},
        subjects=(subject,),
    )


def request_card(session: SessionState, pending: PendingPermission) -> CardPart:
    """Return the card that asks. It is worded from what the gate holds, and has the id of that call's card."""
    asked, turn, key = pending.asked, session.turns[pending.turn or 0], f"request.{pending.asked.request}"
    if asked.attempt:
        attempt = turn.attempts[asked.attempt - 1]
        calls = [
            (call.input != asked.input, index)
            for index, call in enumerate(attempt.tools.values())
            if (call.status, call.name) == ("running", asked.name)
            and card_id(attempt, index) not in turn.reply.work.requests
        ]
        key = card_id(attempt, min(calls)[1]) if calls else key
    return wording.card(session, _KINDS.get(asked.action, "tool"), ", ".join(asked.subjects), "", "running", key)


def show_request(session: SessionState, pending: PendingPermission) -> list[PendingEvent]:
    """Return the events that put a request in the participant's chat."""
    turn = session.turns[pending.turn or 0]
    return delivery.ask_participant(session, turn, pending.asked.request, request_card(session, pending))


def refer(pending: PendingPermission, operator: str | None = None) -> list[PendingEvent]:
    """Return the event that makes a request the participant's to answer."""
    body = PermissionReferred(request=pending.asked.request, operator=operator)
    return [PendingEvent(body, pending.turn, "operator" if operator else "oz")]


def pass_on(session: SessionState) -> list[PendingEvent]:
    """Hold a request whose words give the backstage away, or at `auto` pass it on."""
    for number, pending in session.requests.pending.items():
        if pending.asked.decider != "participant" or pending.referred or pending.leak:
            continue
        if reason := objection(session, (request_card(session, pending),), session.turns[pending.turn or 0].model):
            return [PendingEvent(PermissionFlagged(request=number, reason=reason), pending.turn)]
        if not needs_operator(session, pending):
            return refer(pending)
    return []


def request_timers(session: SessionState) -> Iterator[Timer]:
    """Yield the end of a veto, the time that pacing has set for showing, and the end of the participant's wait."""
    for number, pending in session.requests.pending.items():
        if pending.card:
            ends = pending.since + timedelta(seconds=pending.asked.wait_s)
            yield Timer(ends, partial(close_request, session, number, "no answer"))
        elif pending.referred:
            turn = session.turns[pending.turn or 0]
            paced = (turn.asked_at or pending.since) + timedelta(seconds=TurnPace.of(turn).target_s or 0)
            yield Timer(paced, partial(show_request, session, pending))
        elif passes_by_itself(session, pending):
            since = max(pending.since, session.control.moved_at)
            yield Timer(since + timedelta(seconds=session.settings.veto_s), partial(refer, pending))
