"""The fold of one event, and what it teaches the whole study."""

from oz_jupyter.model import events as e
from oz_jupyter.model.design.design import Design
from oz_jupyter.model.errors import IF_DAMAGED, OzError
from oz_jupyter.model.events.course import (
    BlockEnded,
    BlockStarted,
    CodeSubmitted,
    DesignRenewed,
    SessionExcluded,
    TestsRun,
)
from oz_jupyter.model.events.telemetry import Observed
from oz_jupyter.model.folds import agents, course, interface, later, operating, sessions, turns
from oz_jupyter.model.folds.folding import turn_of
from oz_jupyter.model.folds.training import fold_class, fold_run
from oz_jupyter.model.rules import evidence
from oz_jupyter.model.state.course import Course
from oz_jupyter.model.state.session import SessionState
from oz_jupyter.model.state.study import State

_FOLDS = {
    kind: apply
    for part in (sessions, turns, agents, interface, operating, course, later)
    for kind, apply in part.on.table.items()
}
UNFOLDED = tuple(body.kind for body in Observed.__subclasses__() if body not in _FOLDS)
"""The kinds that fill most of a log and change no state, which a reader can pass over."""


def fold(state: State, event: e.Event) -> None:
    state.position = event.seq
    body = event.body
    if isinstance(body, e.StudyDesigned):
        state.design = body.design
    if event.session is None:
        fold_class(state, event)
        return
    if isinstance(body, e.SessionStarted):
        who = (event.session, body.participant, body.sitting, body.purpose)
        started = SessionState(*who, event.time, event.time, state.private_paths, Course(state.design), body.oz_version)
        started.imported = body.imported
        state.sessions[event.session] = started
        state.changed.touch(started.id, event.seq)
    session = state.sessions[event.session]
    if isinstance(body, e.SessionStarted | DesignRenewed):
        session.course.follow(Design() if session.imported or getattr(body, "bare", False) else state.design)
    if event.command is not None:
        session.commands[event.command] = event.turn
    if apply := _FOLDS.get(type(body)):
        apply(session, body, event)
        state.changed.touch(session.id, event.seq)
        if event.turn is not None:
            session.changed.touch(event.turn, event.seq)
    _fold_study(state, session, event)
    fold_run(state.training, session, event)


def fold_stored(state: State, event: e.Event) -> None:
    """For an event from a file, which may have lost those that led up to it."""
    try:
        fold(state, event)
    except (LookupError, AssertionError) as error:
        raise OzError(f"Event {event.seq} of the log does not follow from those before it. {IF_DAMAGED}") from error


def _fold_study(state: State, session: SessionState, event: e.Event) -> None:
    """What one session's events teach the whole study."""
    body = event.body
    if isinstance(body, BlockEnded | e.SessionEnded | CodeSubmitted | TestsRun):
        state.ungraded.pop(session.id, None)
        if session.status != "withdrawn" and any(each.gradable and not each.tests for each in session.course.blocks):
            state.ungraded[session.id] = None
    if isinstance(body, e.KindMoved):
        state.kinds[body.request] = e.TurnRouted(request=body.request, level=body.level, moved=event.seq)
        state.evidence_at = event.seq
        for each in state.sessions.values():
            each.trials = [trial for trial in each.trials if trial.kind != body.request]
    elif isinstance(body, e.SessionStarted | e.SessionEnded | SessionExcluded | BlockStarted):
        state.evidence_at = event.seq  # Each of these can change who counts.
    elif type(body) is e.TurnAnswered or (isinstance(body, e.TurnStopped) and event.actor == "operator"):
        evidence.count(state, session, turn_of(session, event))
