"""Where in a study a row belongs, and the key columns that say so."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from oz_jupyter.core.columns import Column, ColumnKind, SessionRecord
from oz_jupyter.core.events.base import Body, Event
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.features.procedure.state import TurnPlacement, progress_of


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


class TurnRow(NamedTuple):
    """A row of `turns()`."""

    place: Placement
    turn: TurnState

    @property
    def session(self) -> SessionState:
        assert self.place.session
        return self.place.session


class PlacedEvent(NamedTuple):
    """An event, with where its session was."""

    place: Placement
    event: Event


def turn_row(session: SessionState, turn: TurnState) -> TurnRow:
    """Return a turn's row."""
    placed = TurnPlacement.of(turn)
    return TurnRow(Placement(session, placed.block, placed.condition, turn.task, placed.counted), turn)


def turn_rows(record: SessionRecord) -> Iterator[TurnRow]:
    """Yield the row of each of a session's turns."""
    return (turn_row(record.session, turn) for turn in record.session.turns.values())


def placed_events(record: SessionRecord, kinds: Sequence[type[Body]]) -> Iterator[PlacedEvent]:
    """Yield a session's events of these kinds."""
    return (PlacedEvent(place_at(record.session, event.seq), event) for event in record.events(kinds))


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
