"""Saving a reply for later."""

from typing import Annotated, Literal

from pydantic import Field

from oz_jupyter.core.commands import OperatorCommand
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.tables import Commands
from oz_jupyter.features.canned.events import CannedSaved
from oz_jupyter.features.canned.settings import Canned

commands = Commands()


class SaveCanned(OperatorCommand):
    """Adds a canned reply."""

    type: Literal["save"] = "save"
    text: Annotated[str, Field(min_length=1, max_length=20_000)]


@commands.on(SaveCanned)
def _save(state: State, session: SessionState, seat: Seat, command: SaveCanned) -> list[PendingEvent]:
    return [PendingEvent(CannedSaved(operator=seat.who, replies=(Canned(text=command.text),)), actor="operator")]
