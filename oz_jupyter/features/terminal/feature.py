"""How the keyboard joins the core."""

from typing import Self

from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.feature import Feature, SessionViewPart
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.settings.settings import AgentSlot
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.features.terminal import events
from oz_jupyter.features.terminal.events import KeyboardReleased
from oz_jupyter.features.terminal.messages import Hold, Holding, Look, Press, Screen
from oz_jupyter.features.terminal.state import Keyboard, folds


class KeyboardView(SessionViewPart):
    keyboard: AgentSlot | None

    @classmethod
    def of(cls, state: State, session: SessionState, seat: Seat) -> Self:
        return cls(keyboard=Keyboard.of(session).slot)


class TerminalFeature(Feature):
    events = events
    folds = folds
    session_view = KeyboardView
    requests = (Look, Hold, Press)
    server_messages = (Screen, Holding)

    def occupies(self, session: SessionState, slot: AgentSlot) -> bool:
        return Keyboard.of(session).slot == slot

    def next_step(self, state: State, session: SessionState) -> list[PendingEvent]:
        slot = Keyboard.of(session).slot
        return [PendingEvent(KeyboardReleased(post=slot))] if slot and not session.pool.agents[slot].terminal else []
