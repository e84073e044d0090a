"""The events that let a withdrawal reach words that were quoted."""

from oz_jupyter.core.events.base import Body


class ExamplesGiven(Body):
    """This session's agent was shown words from those, which their withdrawal must reach."""

    kind = "examples.given"
    sessions: tuple[str, ...]


class ExamplesRecalled(Body):
    """One of those sessions was withdrawn, so this one's agents start afresh."""

    kind = "examples.recalled"
