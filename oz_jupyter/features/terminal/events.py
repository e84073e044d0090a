"""The events of an agent's keyboard."""

from oz_jupyter.core.events.agents import AtPost
from oz_jupyter.core.events.base import Content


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
