"""How a frame is declared: its rows, and each column with its name, its type, its meaning and its value."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Generic, Literal, NamedTuple, Protocol, TypeVar

from oz_jupyter.core.events.base import Body, Event
from oz_jupyter.core.parts import Parts, text_of, worded
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.tokens import Tally
from oz_jupyter.core.state.turn import TurnState

Subject = TypeVar("Subject", contravariant=True)
R = TypeVar("R")
ColumnKind = Literal["text", "int", "int?", "float", "bool", "bool?", "time", "data"]
"""With a question mark it can be missing, as text, floats, times and data always can."""


@dataclass(frozen=True)
class Column(Generic[Subject]):
    """One column of a frame."""

    name: str
    kind: ColumnKind
    meaning: str
    value: Callable[[Subject], object]


class SessionRecord(NamedTuple):
    """All that the rows of one session are worked out from."""

    session: SessionState
    events: Callable[[Sequence[type[Body]]], Iterable[Event]]
    """Returns its events of these kinds."""


@dataclass(frozen=True, eq=False)
class FrameTable(Generic[R]):
    """The declaration of one frame."""

    name: str
    row: str
    """What one row is."""
    columns: Sequence[Column[R]]
    rows: Callable[[SessionRecord], Iterable[R]] | None = None
    """Works out one session's rows, which are then kept until it changes. None for a frame that is made otherwise."""
    order: Callable[[R], int] | None = None
    """The event by which a row takes its place among all sessions'. By default, its session's first."""


class TurnSubject(Protocol):
    """What a column of `turns()` takes its value from."""

    @property
    def session(self) -> SessionState: ...

    @property
    def turn(self) -> TurnState: ...


class TurnColumns:
    """A feature's columns of `turns()`, and the name of the column that they follow."""

    def __init__(self, after: str, *columns: Column[TurnSubject]) -> None:
        self.after = after
        self.columns = columns


def between(start: datetime | None, end: datetime | None) -> float | None:
    """Return the seconds from one time to another, or None if either is unknown."""
    return (end - start).total_seconds() if start and end else None


def text_or_none(parts: Parts | None) -> str | None:
    """Return the text of these parts, or None if there are no parts."""
    return text_of(parts) if parts else None


def edit_distance(draft: Parts | None, turn: TurnState, round_sent: Parts | None = None) -> int | None:
    """Return the Levenshtein distance from a draft to the reply or to a round of it, if both are known."""
    from rapidfuzz.distance import Levenshtein

    if draft and round_sent:  # With the calls, which are most of what a round says.
        return Levenshtein.distance(worded(draft), worded(round_sent), score_hint=64)
    known = draft and turn.reply.shown and turn.status == "answered"
    # With the hint, the time goes by the size of the edit, and not by the square of the reply's.
    return Levenshtein.distance(text_of(draft or ()), text_of(turn.reply.shown), score_hint=64) if known else None


_FIGURES: tuple[tuple[str, ColumnKind, str], ...] = (
    ("input_tokens", "int?", "Tokens read {}, cached ones included. Missing if any call went uncounted"),
    ("output_tokens", "int?", "Tokens written {}, reasoning included"),
    ("cached_tokens", "int?", "Of `input_tokens`, those read from the provider's cache, if it says"),
    ("reasoning_tokens", "int?", "Of `output_tokens`, those spent on reasoning, if the provider says"),
    ("cost_usd", "float", "US dollars at the [list price](backends.md#tokens-and-cost), if that is known"),
)


def token_columns(row: type[R], over: str, usage: Callable[[R], Tally | None]) -> list[Column[R]]:
    """Return the columns for rows of the type `row`. `over` says which calls they add up."""

    def figure(name: str) -> Callable[[R], object]:
        return lambda row: getattr(usage(row), name, None)

    return [Column(name, kind, meaning.format(over), figure(name)) for name, kind, meaning in _FIGURES]
