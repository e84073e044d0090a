"""What a panel and the server say to show an agent's terminal, and to type in it."""

from typing import Annotated, Literal

from pydantic import Field

from oz_jupyter.core.record import Record
from oz_jupyter.core.settings.settings import AgentSlot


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
