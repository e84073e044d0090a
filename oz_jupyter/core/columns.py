"""How a frame's columns are declared: each with its name, its type, its meaning, and where its value comes from."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Generic, Literal, Protocol, TypeVar

from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.turn import TurnState

Subject = TypeVar("Subject", contravariant=True)
ColumnKind = Literal["text", "int", "int?", "float", "bool", "bool?", "time", "data"]
"""With a question mark it can be missing, as text, floats, times and data always can."""


@dataclass(frozen=True)
class Column(Generic[Subject]):
    """One column of a frame."""

    name: str
    kind: ColumnKind
    meaning: str
    value: Callable[[Subject], object]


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
