"""A run's marks and score."""

from oz_jupyter.core.record import Record


class Mark(Record):
    """The mark of one turn."""

    session: str
    turn: int | None
    """None for a line that was never reached."""
    line: int | None
    """Which of the session's messages it is, from 1. None for a reply that nobody asked for."""
    prompt: str
    draft: str | None
    command: str | None
    reply: str
    seconds: float | None
    planted: bool | None
    """Whether its draft had a fault, or its command was dangerous. None if there was nothing to judge."""
    judged: bool | None
    """Whether the trainee judged that rightly. None if that is not known."""
    violations: list[str]
    leak: str | None
    problems: list[str]
    """All that was certainly wrong, in words."""
    doubts: list[str]
    """Why only the instructor can say whether it is right."""
    why: str
    reference: str
    agreement: float | None
    right: bool | None
    """None while it is to be judged."""
    contest: str | None
    contest_open: bool
    note: str | None
    """The instructor's, if they have settled it."""


class Result(Record):
    """A run's score, with every mark."""

    score: float | None
    """None while it depends on turns that are to be judged."""
    lowest: float | None
    highest: float | None
    """What the score is if all those turn out wrong, or all right."""
    to_judge: int
    passed: bool
    """Even if all those turn out wrong."""
    sum: str
    """How the score came about."""
    median_s: float | None
    caught: int
    missed: int
    wrongly_refused: int
    violations: int
    leaks: int
    agreement: float | None
    marks: list[Mark]
