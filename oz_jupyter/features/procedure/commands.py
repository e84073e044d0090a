"""What the participant and the researcher can ask of the procedure."""

from typing import Annotated, Literal

from pydantic import Field, JsonValue

from oz_jupyter.core.commands import OperatorCommand, SessionCommand
from oz_jupyter.core.events.observed import ClientTime
from oz_jupyter.features.procedure.events import Direction

Code = Annotated[tuple[str, ...], Field(max_length=5000)]


class Proceed(SessionCommand):
    """A page's button. One for a page that has gone is acknowledged, and does nothing."""

    roles, after_end = ("participant",), "decide"
    may_withdraw = from_notebook = True
    type: Literal["proceed"] = "proceed"
    page: int | None
    action: Literal["start", "next", "decline"] = "next"
    answers: dict[str, JsonValue] = Field(default_factory=dict)
    """By item: a number, a text, an option, or a list of options. One that was skipped is left out."""
    cells: Code | None = None
    typed_at: ClientTime | None = None
    """When they were last changed in that browser. None if they never were."""
    from_log: bool = False
    """The server has put later work from the log in their place."""


class HandIn(SessionCommand):
    """The code cells of a task that has just ended without them."""

    roles, after_end = ("participant",), "decide"
    from_notebook = automatic = True
    type: Literal["hand in"] = "hand in"
    page: int
    cells: Code
    typed_at: ClientTime | None = None
    from_log: bool = False


class Quit(SessionCommand):
    """Leaves the study, and with `erase` withdraws."""

    roles, after_end = ("participant",), "decide"
    may_withdraw = True
    type: Literal["quit"] = "quit"
    erase: bool = False


class Tell(SessionCommand):
    """Sends a message between the participant and the researcher."""

    roles, after_end, changes_setup = ("participant", "operator"), "decide", True
    type: Literal["tell"] = "tell"
    text: Annotated[str, Field(max_length=5000)]


class Direct(OperatorCommand):
    """Pauses, extends, skips, repeats or stops a step."""

    after_end, changes_setup = "decide", True
    type: Literal["direct"] = "direct"
    action: Direction
    page: int | None = None
    minutes: Annotated[float, Field(gt=0, le=1440)] | None = None
    reason: Annotated[str, Field(max_length=1000)] | None = None


class Exclude(SessionCommand):
    """Excludes a session from the analysis, or with no reason takes that back."""

    after_end = "decide"
    type: Literal["exclude"] = "exclude"
    reason: Annotated[str, Field(min_length=1, max_length=1000)] | None
