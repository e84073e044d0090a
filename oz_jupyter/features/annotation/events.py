"""The event of a label."""

from oz_jupyter.core.events.base import Body, Content


class Labelled(Body):
    """A coder has labelled a turn, or with no label has taken theirs back."""

    kind = "turn.labelled"
    scheme: str
    coder: str
    label: Content[str | None] = None
