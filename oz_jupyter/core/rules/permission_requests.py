"""A tool call's request for permission: who may answer it, and how else it ends."""

from typing import Literal

from oz_jupyter.core.commands import Permit
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.agents import PermissionAsked, PermissionDecided
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.rules.levels import level_of
from oz_jupyter.core.seats import UNTRUSTED, Seat
from oz_jupyter.core.settings.levels import UNREVIEWED
from oz_jupyter.core.settings.permissions import named
from oz_jupyter.core.state.agents import PendingPermission
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.tables import Commands

commands = Commands()


def may_allow(session: SessionState, seat: Seat, asked: PermissionAsked) -> bool:
    """Return whether a seat may allow this tool call."""
    contained = asked.isolated or asked.action == "application" or session.settings.backend.simulated
    contained |= asked.action == "cell" and asked.name in named(session.settings.permissions.allow)
    return seat.may_run_code(session.settings.permissions, isolated=contained)


def passes_by_itself(session: SessionState, pending: PendingPermission) -> bool:
    """Return whether a request goes on to the participant with no word from the operator, at once or after a veto."""
    turn = session.turns.get(pending.turn or 0)
    if turn is None or pending.asked.decider != "participant" or pending.leak or turn.review.halted:
        return False
    return level_of(session, turn) in UNREVIEWED


def needs_operator(session: SessionState, pending: PendingPermission) -> bool:
    """Return whether the operator should look at a request."""
    automatic = passes_by_itself(session, pending) and level_of(session, session.turns[pending.turn or 0]) == "auto"
    return not (pending.referred or automatic)


@commands.on(Permit)
def _permit(state: State, session: SessionState, seat: Seat, command: Permit) -> list[PendingEvent]:
    pending = session.requests.pending.get(command.request)
    if pending is None:
        fate = "allowed" if session.requests.verdicts.get(command.request) else "denied"
        raise OzError(f"That tool call no longer waits: it was {fate} before this answer came.")
    if command.allow and pending.asked.decider == "participant":
        raise OzError("In this session the participant allows that. You can pass it on to them, or deny it.")
    if command.allow and not may_allow(session, seat, pending.asked):
        raise OzError(UNTRUSTED)
    decided = PermissionDecided(request=command.request, allowed=command.allow, cause="operator", operator=seat.who)
    return [PendingEvent(decided, pending.turn, "operator")]


def close_request(
    session: SessionState,
    number: int,
    cause: Literal["settings changed", "no answer", "call ended"],
    *,
    allowed: bool = False,
) -> list[PendingEvent]:
    """Return the event that ends a request which no operator has answered."""
    pending = session.requests.pending.get(number)
    return (
        [PendingEvent(PermissionDecided(request=number, allowed=allowed, cause=cause), pending.turn)] if pending else []
    )


def lapsed_requests(session: SessionState) -> list[PendingEvent]:
    """Return the events that end requests whose draft is over."""
    current = [
        (work.turn.number, work.attempt.number) for work in session.pool.works.values() if work.turn in session.waiting
    ]
    by_hand = [(turn.number, None) for turn in session.waiting] if session.requests.pending else []
    over = [
        number
        for number, request in session.requests.pending.items()
        if request.turn and (request.turn, request.asked.attempt) not in (*current, *by_hand)
    ]
    return [event for number in over for event in close_request(session, number, "call ended")]
