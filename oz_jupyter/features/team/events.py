"""The events of operators among themselves."""

from oz_jupyter.core.events.base import Body, Content


class TurnClaimed(Body):
    """A turn has a new holder, or none."""

    kind = "turn.claimed"
    operator: str
    holder: str | None


class Remarked(Body):
    """A note with a tag, or without one a word to the other operators. No rule turns it into anything shown."""

    kind = "operator.remarked"
    operator: str
    tag: str | None
    text: Content[str] = ""
