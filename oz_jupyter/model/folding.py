"""A table from a kind of event to what it does to a session."""

from collections.abc import Callable
from typing import Any, TypeVar

from oz_jupyter.model.events import Body, Event
from oz_jupyter.model.parts import EditPart, Parts, only
from oz_jupyter.model.state import Edit, SessionState, TurnState

B = TypeVar("B", bound=Body)
Fold = Callable[[SessionState, B, Event], None]


class Folds:
    def __init__(self) -> None:
        self.table: dict[type[Body], Fold[Any]] = {}

    def __call__(self, kind: type[B]) -> Callable[[Fold[B]], Fold[B]]:
        def register(apply: Fold[B]) -> Fold[B]:
            self.table[kind] = apply
            return apply

        return register


def turn_of(session: SessionState, event: Event) -> TurnState:
    assert event.turn is not None
    return session.turns[event.turn]


def touch_front(session: SessionState, turn: TurnState) -> int:
    session.front.position += 1
    session.front.turns.touch(turn.number, session.front.position)
    return session.front.position


def show(session: SessionState, turn: TurnState, parts: Parts) -> None:
    turn.shown = parts
    place = touch_front(session, turn)
    turn.reply_place = turn.reply_place or place
    session.front.replies[turn.reply_place] = turn.number
    for part in only(EditPart, parts):
        session.edits.setdefault(part.id, Edit(turn.number, part))
