"""What a participant's browser reports of their attention."""

from typing import Annotated, Literal

from pydantic import Field

from oz_jupyter.core.events.base import Body, Content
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


class PageRecorded(Observed):
    """A piece of rrweb's recording of the web page that holds the assistant.

    A take starts with a copy of the whole page. Its pieces, joined in order, are rrweb's events as lines of JSON.
    """

    kind, recorded_as = "page.recorded", "page"
    type: Literal["record page"] = "record page"
    take: Annotated[str, Field(pattern="^[0-9a-f]{1,32}$")]
    piece: Annotated[int, Field(ge=0, le=2**31)]
    rrweb: Content[Annotated[str, Field(max_length=200_000)]] = ""


class PageRecordingCapped(Body):
    """The recording of the web page has reached its limit, so the rest of this step is not recorded."""

    kind = "page.capped"
    limit: int
    """In characters."""


class ReplyRated(Observed):
    """The participant has rated a reply, or has taken that back."""

    kind = "reply.rated"
    type: Literal["rate"] = "rate"
    message: int
    rating: Literal["up", "down"] | None
