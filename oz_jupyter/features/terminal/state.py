"""Whose keyboard is taken."""

from dataclasses import dataclass

from oz_jupyter.core.events.base import Event
from oz_jupyter.core.settings.settings import AgentSlot
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.tables import Folds
from oz_jupyter.features.terminal.events import KeyboardReleased, KeyboardTaken

folds = Folds()


@dataclass(slots=True)
class Keyboard(Slice):
    """The slot of the agent whose keyboard somebody has taken."""

    slot: AgentSlot | None = None


@folds.on(KeyboardTaken, KeyboardReleased)
def _moved(session: SessionState, body: KeyboardTaken | KeyboardReleased, event: Event) -> None:
    Keyboard.of(session).slot = body.post if isinstance(body, KeyboardTaken) else None
