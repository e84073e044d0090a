"""Each turn's fault, and what became of it."""

from dataclasses import dataclass, field

from oz_jupyter.core.events.base import Event
from oz_jupyter.core.events.turns import TurnAnswered, TurnMerged
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.core.tables import Folds, turn_of
from oz_jupyter.features.faults.events import FaultDelivered, FaultPlanned, FaultTested
from oz_jupyter.features.faults.settings import Fault

folds = Folds()


@dataclass(slots=True)
class TurnFault(Slice):
    """The fault that is planned for a turn."""

    kept = ("fault", "delivered", "fails")

    fault: Fault | None = None
    delivered: bool = False
    fails: bool | None = None
    """Whether the reply's code fails the fault's check."""


@dataclass(slots=True)
class Untested(Slice):
    """A session's turns whose fault's check is still to be run."""

    turns: list[TurnState] = field(default_factory=list)


def fault_of(turn: TurnState) -> Fault | None:
    """Return the fault that is planned for a turn."""
    return TurnFault.of(turn).fault


@folds.on(FaultPlanned)
def _planned(session: SessionState, body: FaultPlanned, event: Event) -> None:
    TurnFault.of(turn_of(session, event)).fault = body.fault


@folds.on(FaultDelivered)
def _delivered(session: SessionState, body: FaultDelivered, event: Event) -> None:
    TurnFault.of(turn_of(session, event)).delivered = True


@folds.on(TurnAnswered, TurnMerged)
def _await_check(session: SessionState, body: TurnAnswered | TurnMerged, event: Event) -> None:
    """Whoever wrote the reply, and whatever they ticked, only the check can say whether its code fails."""
    if (fault := fault_of(turn := turn_of(session, event))) and fault.check:
        Untested.of(session).turns.append(turn)


@folds.on(FaultTested)
def _tested(session: SessionState, body: FaultTested, event: Event) -> None:
    turn, untested = turn_of(session, event), Untested.of(session)
    TurnFault.of(turn).fails = body.fails
    untested.turns = [other for other in untested.turns if other is not turn]
