"""Whose words a session's agents were given."""

from dataclasses import dataclass, field

from oz_jupyter.core.events.base import Event
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.tables import Folds
from oz_jupyter.features.examples.events import ExamplesGiven, ExamplesRecalled

folds = Folds()


@dataclass(slots=True)
class Quoted(Slice):
    """The other sessions whose words a session's agents were given."""

    kept = ("sessions",)

    sessions: set[str] = field(default_factory=set)


@folds.on(ExamplesGiven)
def _given(session: SessionState, body: ExamplesGiven, event: Event) -> None:
    Quoted.of(session).sessions |= set(body.sessions)


@folds.on(ExamplesRecalled)
def _recalled(session: SessionState, body: ExamplesRecalled, event: Event) -> None:
    session.pool.epoch += 1
