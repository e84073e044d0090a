"""Tagging a turn as a kind of request."""

from typing import Literal

from oz_jupyter.core.commands import OnTurn
from oz_jupyter.core.errors import unknown
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.rules.levels import route_for
from oz_jupyter.core.rules.refusals import open_turn
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.tables import Commands
from oz_jupyter.features.routing.settings import RoutingSettings

commands = Commands()


class Tag(OnTurn):
    """Says which kind of request a turn is."""

    type: Literal["tag"] = "tag"
    kind: str


@commands.on(Tag)
def _tag(state: State, session: SessionState, seat: Seat, command: Tag) -> list[PendingEvent]:
    turn, kinds = open_turn(session, command.turn, seat), RoutingSettings.of(session.settings).kinds
    if command.kind not in kinds:
        raise unknown("kind of request:", command.kind, kinds)
    return [PendingEvent(route_for(state, session, command.kind), turn.number, "operator")]
