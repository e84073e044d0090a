"""The events of an agent's keyboard."""

from oz_jupyter.core.events.agents import AtPost
from oz_jupyter.core.events.base import Content


class KeyboardTaken(AtPost):
    kind = "keyboard.taken"
    operator: str


class KeyboardReleased(AtPost):
    kind = "keyboard.released"


class KeysPressed(AtPost):
    kind = "keyboard.pressed"
    keys: Content[str] = ""
