"""The event of a label."""

from oz_jupyter.core.events.base import Body, Content


class Labelled(Body):
    kind = "turn.labelled"
    scheme: str
    coder: str
    label: Content[str | None] = None
