"""The operator's way to run a cell."""

from typing import Literal

from oz_jupyter.core.commands import LongText, OperatorCommand
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.parts import Id
from oz_jupyter.core.rules.composing import check_run
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.tables import Commands
from oz_jupyter.features.notebook.events import CellRequested

commands = Commands()


class RunCell(OperatorCommand):
    """Runs a cell of the participant's notebook, if it still reads as `source`."""

    answers_participant = changes_setup = True
    type: Literal["run cell"] = "run cell"
    cell: Id
    source: LongText


@commands.on(RunCell)
def _run_cell(state: State, session: SessionState, seat: Seat, command: RunCell) -> list[PendingEvent]:
    check_run(session.settings, seat)
    return [PendingEvent(CellRequested(cell=command.cell, source=command.source), actor="operator")]
