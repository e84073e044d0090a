"""Which turns a rule opened."""

from dataclasses import dataclass

from oz_jupyter.core.events.base import Event
from oz_jupyter.core.events.turns import TurnOpened
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.tables import Folds, turn_of

folds = Folds()


@dataclass(slots=True)
class TurnCue(Slice):
    """The rule that opened a turn, and what that asks of the backend."""

    kept = ("cue",)

    cue: str | None = None
    instruction: str | None = None


@folds.on(TurnOpened)
def _opened(session: SessionState, body: TurnOpened, event: Event) -> None:
    turn_of(session, event).slices[TurnCue] = TurnCue(body.cue, body.instruction)
