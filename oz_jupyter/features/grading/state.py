"""Which sessions are owed a run of their hidden tests."""

from dataclasses import dataclass, field

from oz_jupyter.core.events.base import Body, Event
from oz_jupyter.core.events.sessions import SessionEnded
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.state.study import State
from oz_jupyter.core.tables import Folds
from oz_jupyter.features.procedure.events import BlockEnded, CodeSubmitted, TestsRun
from oz_jupyter.features.procedure.state import progress_of

folds = Folds()


@dataclass(slots=True)
class Ungraded(Slice):
    """The sessions that have a block whose hidden tests are still to be run."""

    sessions: dict[str, None] = field(default_factory=dict)


@folds.on_study(BlockEnded, SessionEnded, CodeSubmitted, TestsRun)
def _recount(state: State, body: Body, event: Event) -> None:
    session, ungraded = state.sessions[event.session or ""], Ungraded.of(state).sessions
    ungraded.pop(session.id, None)
    owed = any(block.gradable and not block.tests for block in progress_of(session).blocks)
    if owed and session.status != "withdrawn":
        ungraded[session.id] = None
