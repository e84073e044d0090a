"""Records who has the keyboard of an agent's terminal."""

from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import Field

from oz_jupyter.core.events.agents import AtPost
from oz_jupyter.core.events.base import Content, Event, PendingEvent
from oz_jupyter.core.feature import Feature, SessionViewPart
from oz_jupyter.core.record import Record
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.settings.settings import AgentSlot
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.state.study import State
from oz_jupyter.core.tables import Folds

folds = Folds()


class KeyboardTaken(AtPost):
    """An operator has taken an agent's keyboard."""

    kind = "keyboard.taken"
    operator: str


class KeyboardReleased(AtPost):
    """The keyboard is free again."""

    kind = "keyboard.released"


class KeysPressed(AtPost):
    """What an operator has typed in an agent's terminal."""

    kind = "keyboard.pressed"
    keys: Content[str] = ""


@dataclass(slots=True)
class Keyboard(Slice):
    """The slot of the agent whose keyboard somebody has taken."""

    slot: AgentSlot | None = None


@folds.on(KeyboardTaken, KeyboardReleased)
def _moved(session: SessionState, body: KeyboardTaken | KeyboardReleased, event: Event) -> None:
    Keyboard.of(session).slot = body.post if isinstance(body, KeyboardTaken) else None


class Look(Record):
    """Shows one agent's terminal on this socket, in place of any other. With no `session`, none."""

    type: Literal["look"] = "look"
    session: str | None
    post: AgentSlot = "backend"


class Hold(Record):
    """Takes or lets go of the keyboard of the terminal in view. Answered by `Holding`."""

    type: Literal["hold"] = "hold"
    on: bool


class Press(Record):
    """Never sent again after a reconnection: a late key could answer another question."""

    type: Literal["press"] = "press"
    keys: Annotated[str, Field(max_length=20_000)]


class Screen(Record):
    """Output of the terminal in view, in base64. One with a size starts it afresh."""

    type: Literal["screen"] = "screen"
    data: str = ""
    columns: int | None = None
    rows: int | None = None
    problem: str | None = None


class Holding(Record):
    """Whether this socket has the keyboard."""

    type: Literal["holding"] = "holding"
    on: bool


class KeyboardView(SessionViewPart):
    keyboard: AgentSlot | None

    @classmethod
    def of(cls, state: State, session: SessionState, seat: Seat) -> Self:
        return cls(keyboard=Keyboard.of(session).slot)


class TerminalFeature(Feature):
    folds = folds
    session_view = KeyboardView
    requests = (Look, Hold, Press)
    server_messages = (Screen, Holding)

    def occupies(self, session: SessionState, slot: AgentSlot) -> bool:
        return Keyboard.of(session).slot == slot

    def next_step(self, state: State, session: SessionState) -> list[PendingEvent]:
        slot = Keyboard.of(session).slot
        return [PendingEvent(KeyboardReleased(post=slot))] if slot and not session.pool.agents[slot].terminal else []
