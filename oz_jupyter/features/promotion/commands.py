"""Confirming a promotion."""

from typing import Literal

from oz_jupyter.core.commands import OperatorCommand
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.settings.levels import Level
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.tables import Commands
from oz_jupyter.features.promotion.events import KindMoved
from oz_jupyter.features.promotion.standings import standings

commands = Commands()


class Move(OperatorCommand):
    """Confirms the step that is proposed for a kind of request."""

    after_end, changes_setup = "decide", True
    type: Literal["move"] = "move"
    kind: str
    level: Level | None = None


@commands.on(Move)
def _move(state: State, session: SessionState, seat: Seat, command: Move) -> list[PendingEvent]:
    if seat.role != "owner" and seat.session is not None:
        raise OzError("That would change every session, and this link is for one.")
    standing = next((standing for standing in standings(state, session) if standing.kind == command.kind), None)
    if standing is None or standing.proposed is None or command.level not in (None, standing.proposed):
        raise OzError(
            f"No such step is proposed for {command.kind!r} just now. study.automation() shows how near each kind is."
        )
    evidence = {name: getattr(standing, name) for name in ("unedited", "turns", "bound", "threshold")}
    moved = KindMoved(
        request=command.kind, before=standing.level, level=standing.proposed, operator=seat.who, **evidence
    )
    return [PendingEvent(moved, actor="operator")]
