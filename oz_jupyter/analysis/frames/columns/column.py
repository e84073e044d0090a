"""A column: its name, its type, what it means, and where its value comes from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, Protocol, TypeVar

from oz_jupyter.core.columns import Column, ColumnKind
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.features.procedure.state import progress_of

R = TypeVar("R", contravariant=True)


@dataclass(frozen=True)
class FrameTable(Generic[R]):
    """The declaration of one frame."""

    name: str
    row: str
    """What one row is."""
    columns: Sequence[Column[R]]


class Placement(NamedTuple):
    """Where in a study something happened."""

    session: SessionState | None
    block: int | None
    condition: str | None
    task: str | None
    counted: bool = True
    """False in an attempt at a block that a later attempt has replaced."""


class Placed(Protocol):
    """A row that knows where in the study it belongs."""

    @property
    def place(self) -> Placement: ...


def place_at(session: SessionState | None, seq: int) -> Placement:
    """Return where a session was at an event."""
    if session is None:
        return Placement(None, None, None, None)
    progress = progress_of(session)
    for block in reversed(progress.blocks):
        if block.entered <= seq and (block.ended_at is None or seq <= block.span[1]):
            return Placement(session, block.number, block.condition, block.task_name, not block.replaced)
    return (
        Placement(session, None, None, None)
        if progress.steps or progress.blocks
        else Placement(session, 1, None, session.settings.task)
    )


def keys(block: ColumnKind = "int") -> Sequence[Column[Placed]]:
    """Return the columns that every frame starts with, so that any two can be joined."""
    return (
        Column("session", "text", SESSION, lambda r: r.place.session and r.place.session.id),
        Column("participant", "text", PARTICIPANT, lambda r: r.place.session and r.place.session.participant),
        Column(
            "block", block, "Counts from 1 in each session; 0 is practice. With no design, 1", lambda r: r.place.block
        ),
        Column("condition", "text", "The block's condition, as assigned", lambda r: r.place.condition),
        Column("task", "text", "The block's task", lambda r: r.place.task),
        Column("purpose", "text", PURPOSE, lambda r: r.place.session and r.place.session.purpose),
    )


SESSION = "The session's id: the participant's, with `#2` added for sitting 2"
PARTICIPANT = "The participant's id"
PURPOSE = "The session's: `study`, `pilot`, `practice` or `bot`"

TURN = "The turn's number, which counts from 1 through the whole session"
