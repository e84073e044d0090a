"""The event that gives a turn its wait."""

from oz_jupyter.core.events.base import Body


class TurnPaced(Body):
    """The wait that a turn aims at."""

    kind = "turn.paced"
    target_s: float
