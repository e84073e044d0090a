"""Applies one event to the state: the core's fold first, and then each feature's."""

from oz_jupyter.core.errors import IF_DAMAGED, OzError
from oz_jupyter.core.events.base import Event
from oz_jupyter.core.events.sessions import DesignRenewed, SessionEnded, SessionStarted, StudyDesigned
from oz_jupyter.core.feature_list import features_of
from oz_jupyter.core.folds import agents, drafts, sessions, turns, work
from oz_jupyter.core.state.outline import load
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State

_CORE_FOLDS = {
    kind: fold for module in (sessions, turns, drafts, agents, work) for kind, fold in module.folds.of_sessions.items()
}


def fold(state: State, event: Event) -> None:
    """Apply an event to the state."""
    state.position, body, features = event.seq, event.body, features_of(state)
    if isinstance(body, StudyDesigned):
        state.design = body.design
        state.designs.append(event)
    if event.session is not None:
        if isinstance(body, SessionStarted):
            sessions.start(state, event.session, body, event)
        _fold_session(state, state.sessions[event.session], event)
    for apply in features.study_folds.get(type(body), ()):
        apply(state, body, event)


def _fold_session(state: State, session: SessionState, event: Event) -> None:
    body = event.body
    load(session)
    if event.command is not None:
        session.commands[event.command] = event.turn
    if isinstance(body, DesignRenewed):
        session.phase.design = state.design
    own, others = _CORE_FOLDS.get(type(body)), features_of(state).session_folds.get(type(body), ())
    if own:
        own(session, body, event)
    for apply in others:
        apply(session, body, event)
    if isinstance(body, SessionEnded) and body.status == "withdrawn":
        sessions.forget(session, event)
    if own or others:
        state.changed.touch(session.id, event.seq)
        if event.turn is not None:
            session.changes.turns.touch(event.turn, event.seq)


def fold_stored(state: State, event: Event) -> None:
    """Apply an event from a file, which may have lost those that led up to it."""
    try:
        fold(state, event)
    except (LookupError, AssertionError) as error:
        raise OzError(f"Event {event.seq} of the log does not follow from those before it. {IF_DAMAGED}") from error
