"""Labelling a turn."""

from typing import Annotated, Literal

from pydantic import Field

from oz_jupyter.core.commands import Name, SessionCommand
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.tables import Commands
from oz_jupyter.features.annotation.events import Labelled
from oz_jupyter.features.annotation.state import TurnLabels

commands = Commands()


class Label(SessionCommand):
    """Labels a turn, or with no label takes the coder's back."""

    after_end = "decide"
    type: Literal["label"] = "label"
    turn: int
    scheme: Name
    coder: Name
    label: Annotated[str, Field(min_length=1, max_length=200)] | None


@commands.on(Label)
def _label(state: State, session: SessionState, seat: Seat, command: Label) -> list[PendingEvent]:
    if session.status == "withdrawn" or command.turn not in session.turns:
        raise OzError(f"Session {session.id!r} has no turn {command.turn} to label, or has been withdrawn.")
    same = TurnLabels.of(session.turns[command.turn]).labels.get((command.scheme, command.coder)) == command.label
    labelled = Labelled(scheme=command.scheme, coder=command.coder, label=command.label)
    return [] if same else [PendingEvent(labelled, command.turn, "owner")]
