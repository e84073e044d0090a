"""A table from a kind of event to what it does to a session."""

from collections.abc import Callable
from typing import Any, TypeVar

from oz_jupyter.model.events import Body, Event
from oz_jupyter.model.state import SessionState, TurnState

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
