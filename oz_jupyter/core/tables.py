"""The two tables in which the core and each feature register functions: for events, and for commands."""

from collections.abc import Callable
from typing import Any, TypeVar

from oz_jupyter.core.commands import SessionCommand
from oz_jupyter.core.events.base import Body, Event, PendingEvent
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.state.turn import TurnState

B = TypeVar("B", bound=Body)
C = TypeVar("C", bound=SessionCommand)
SessionFold = Callable[[SessionState, B, Event], None]
StudyFold = Callable[[State, B, Event], None]
CommandRule = Callable[[State, SessionState, Seat, C], list[PendingEvent]]


class Folds:
    """Functions that apply an event to the state. A fold never raises, and accepts an erased event."""

    def __init__(self) -> None:
        self.of_sessions: dict[type[Body], SessionFold[Any]] = {}
        self.of_study: dict[type[Body], StudyFold[Any]] = {}

    def on(self, *kinds: type[Body]) -> Callable[[SessionFold[Any]], SessionFold[Any]]:
        """Register what these events do to their session."""

        def register(fold: SessionFold[Any]) -> SessionFold[Any]:
            self.of_sessions |= dict.fromkeys(kinds, fold)
            return fold

        return register

    def on_study(self, *kinds: type[Body]) -> Callable[[StudyFold[Any]], StudyFold[Any]]:
        """Register what these events do to the whole study, afterwards. `Body` stands for every event."""

        def register(fold: StudyFold[Any]) -> StudyFold[Any]:
            self.of_study |= dict.fromkeys(kinds, fold)
            return fold

        return register


class Commands:
    """Functions that return the events which a command comes to, or refuse it with an `OzError`."""

    def __init__(self, *tables: "Commands") -> None:
        self.rules: dict[type[SessionCommand], CommandRule[Any]] = {
            kind: rule for table in tables for kind, rule in table.rules.items()
        }

    def on(self, kind: type[C]) -> Callable[[CommandRule[C]], CommandRule[C]]:
        """Register the rule for a command."""

        def register(rule: CommandRule[C]) -> CommandRule[C]:
            self.rules[kind] = rule
            return rule

        return register


def turn_of(session: SessionState, event: Event) -> TurnState:
    """Return the turn that an event is about."""
    assert event.turn is not None
    return session.turns[event.turn]
