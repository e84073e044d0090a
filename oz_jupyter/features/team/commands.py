"""Claiming a turn, and leaving a note."""

from typing import Annotated, Literal

from pydantic import Field

from oz_jupyter.core.commands import Name, OnTurn, OperatorCommand
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.rules.refusals import open_turn, session_ended
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.tables import Commands
from oz_jupyter.features.team.events import Remarked, TurnClaimed
from oz_jupyter.features.team.state import TurnClaim

commands = Commands()


class Assign(OnTurn):
    """Claims a turn, hands it to another operator by name, or with none lets it go."""

    type: Literal["assign"] = "assign"
    to: Name | None


class Remark(OperatorCommand):
    """Leaves a note with a tag, or without one a word to the other operators."""

    after_end = "decide"
    type: Literal["remark"] = "remark"
    text: Annotated[str, Field(max_length=5000)]
    tag: Name | None = None


@commands.on(Assign)
def _assign(state: State, session: SessionState, seat: Seat, command: Assign) -> list[PendingEvent]:
    """Anyone may take a turn or hand it on, since its holder may have left. The log says who did."""
    turn, claimed = open_turn(session, command.turn, None), TurnClaimed(operator=seat.who, holder=command.to)
    return [] if TurnClaim.of(turn).holder == command.to else [PendingEvent(claimed, turn.number, "operator")]


@commands.on(Remark)
def _remark(state: State, session: SessionState, seat: Seat, command: Remark) -> list[PendingEvent]:
    if session.status == "withdrawn":
        raise session_ended(session)
    if not command.text.strip() and not command.tag:
        raise OzError("The note is empty. Type something first.")
    remarked = Remarked(operator=seat.who, tag=command.tag, text=command.text)
    return [PendingEvent(remarked, session.last_turn or None, "operator")]
