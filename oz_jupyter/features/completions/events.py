"""The events of an inline completion."""

from typing import Literal

from oz_jupyter.core.events.base import Body, Content
from oz_jupyter.core.events.observed import Observed
from oz_jupyter.core.parts import Id


class SuggestionAsked(Body):
    """The participant's editor wants a completion."""

    kind = "suggestion.asked"
    number: int
    ref: str
    cell: Content[str] = ""
    prefix: Content[str] = ""
    suffix: Content[str] = ""
    language: Content[str] = ""


class SuggestionDrafted(Body):
    """A backend has written a completion, or has failed to."""

    kind = "suggestion.drafted"
    number: int
    backend: str
    text: Content[str] = ""
    reason: Content[str | None] = None
    """Why there is none."""


class SuggestionSent(Body):
    """A completion has gone out."""

    kind = "suggestion.sent"
    number: int
    ref: str
    source: str
    operator: str | None
    text: Content[str] = ""


class SuggestionSettled(Observed):
    """`dropped` is one that was never shown, since the participant had moved on."""

    kind = "suggestion.settled"
    type: Literal["completion"] = "completion"
    ref: Id
    status: Literal["shown", "accepted", "dismissed", "dropped"]
    typed: bool = False
    """It was accepted by typing all of it out."""
