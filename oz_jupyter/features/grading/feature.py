"""Runs hidden tests on the code that a participant hands in."""

from dataclasses import dataclass, field
from typing import Literal

from oz_jupyter.core.commands import Request
from oz_jupyter.core.events.base import Body, Event
from oz_jupyter.core.events.sessions import SessionEnded
from oz_jupyter.core.feature import Feature
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.state.study import State
from oz_jupyter.core.tables import Folds
from oz_jupyter.features.procedure.events import BlockEnded, CodeSubmitted, TestsRun
from oz_jupyter.features.procedure.state import Block, progress_of
from oz_jupyter.features.project.events import FilesEdited

folds = Folds()


@dataclass(slots=True)
class Ungraded(Slice):
    """The sessions that have a block whose hidden tests are still to be run."""

    sessions: dict[str, None] = field(default_factory=dict)


@folds.on_study(BlockEnded, SessionEnded, CodeSubmitted, FilesEdited, TestsRun)
def _recount(state: State, body: Body, event: Event) -> None:
    session, ungraded = state.sessions[event.session or ""], Ungraded.of(state).sessions
    ungraded.pop(session.id, None)
    owed = any(block.gradable and not block.tests for block in progress_of(session).blocks)
    if owed and session.status != "withdrawn":
        ungraded[session.id] = None


def may_retry(block: Block) -> bool:
    """Return whether a block has work on which the tests could not be run."""
    return bool((block.code or block.has_project) and block.tests and block.tests.success is None)


class Grade(Request):
    """Acknowledged when every hidden test that is owed has been run."""

    type: Literal["grade"] = "grade"


class GradingFeature(Feature):
    folds = folds
    service = "oz_jupyter.features.grading.service.grader:Grader"
    requests = (Grade,)

    def stays_loaded(self, session: SessionState) -> bool:
        """Its tests are still to be run, or could not be and may be tried again."""
        blocks = progress_of(session).blocks if session.status != "withdrawn" else []
        return any(may_retry(block) if block.tests else block.gradable for block in blocks)
