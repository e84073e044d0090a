"""What a participant's browser reports of their attention."""

from typing import Literal

from oz_jupyter.core.events.base import Content
from oz_jupyter.core.events.observed import Observed


class Copied(Observed):
    """The participant has copied text."""

    kind, recorded_as = "clipboard.copied", "clipboard"
    type: Literal["copy"] = "copy"
    place: Literal["notebook", "chat"]
    text: Content[str] = ""


class Pasted(Observed):
    """The participant has pasted text."""

    kind, recorded_as = "clipboard.pasted", "clipboard"
    type: Literal["paste"] = "paste"
    place: Literal["notebook", "chat"]
    text: Content[str] = ""


class FocusMoved(Observed):
    """The participant's focus has moved."""

    kind, recorded_as = "focus.moved", "focus"
    type: Literal["focus"] = "focus"
    place: Literal["notebook", "chat", "elsewhere", "away"]
    """`elsewhere` is another part of the same window."""


class IdleChanged(Observed):
    """The participant has fallen idle, or is back."""

    kind, recorded_as = "idle.changed", "idle"
    type: Literal["idle"] = "idle"
    idle: bool


class ReplyDisplayed(Observed):
    """It was drawn, in view, in a window that was visible."""

    kind, recorded_as = "reply.displayed", "display"
    type: Literal["display"] = "display"
    message: int
    whole: bool


class ReplyRated(Observed):
    """The participant has rated a reply, or has taken that back."""

    kind = "reply.rated"
    type: Literal["rate"] = "rate"
    message: int
    rating: Literal["up", "down"] | None
