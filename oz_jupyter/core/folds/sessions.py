"""How the events about a session as a whole change it."""

from oz_jupyter.core.events.base import Event
from oz_jupyter.core.events.sessions import (
    ClocksRestarted,
    CopiesListed,
    DesignRenewed,
    SessionConfigured,
    SessionEnded,
    SessionErased,
    SessionPaused,
    SessionReset,
    SessionStarted,
)
from oz_jupyter.core.feature_list import features_of
from oz_jupyter.core.folds.shared import leave_unanswered, restart_vetoes, touch_open_turns, touch_page
from oz_jupyter.core.state.agents import AgentState
from oz_jupyter.core.state.session import Phase, SessionControl, SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.tables import Folds
from oz_jupyter.core.views.profile import profile

folds = Folds()


def start(state: State, name: str, body: SessionStarted, event: Event) -> None:
    """Add a session to the study."""
    features = features_of(state)
    phase = Phase(features.design_type() if body.imported or body.bare else state.design)
    control = SessionControl(event.time, managed=bool(body.imported))
    state.sessions[name] = SessionState(name, body, event.time, features, features.settings_type(), control, phase)
    state.changed.touch(name, event.seq)


def forget(session: SessionState, event: Event) -> None:
    """Drop from memory what erasure drops from the log, for whoever folded the events while they were whole."""
    session.forget()
    session.changes.toolkit = event.seq
    for number in session.turns:
        session.changes.turns.touch(number, event.seq)
    session.cursor.cleared_at = session.cursor.advance()


@folds.on(SessionConfigured)
def _configured(session: SessionState, body: SessionConfigured, event: Event) -> None:
    before, control, agents = session.settings, session.control, session.pool.agents
    shown = before.name, profile(session)
    for slot in list(agents):
        if body.settings.at(slot) != before.at(slot) and agents[slot].status == "failed":
            agents[slot] = AgentState()
    if (body.settings.level, body.live) != (before.level, control.live):
        control.moved_at = event.time
    if (body.settings.level, "level" in body.live) != (before.level, "level" in control.live):
        control.level_set = event.seq
        for turn in session.open_turns.values() if body.settings.level == "auto" else ():
            turn.review.halted = False
    session.settings, control.live = body.settings, body.live
    if "level" not in body.live:
        control.declared_level = body.settings.level
    control.declared |= body.declared
    control.backends[body.settings.backend.label] = body.settings.backend
    session.phase.touched |= bool(body.tweaked)
    touch_open_turns(session, event)
    session.changes.toolkit = event.seq
    if shown != (session.settings.name, profile(session)):
        session.cursor.profile_at = session.cursor.advance()


@folds.on(SessionReset)
def _reset(session: SessionState, body: SessionReset, event: Event) -> None:
    leave_unanswered(session, event)
    session.chat += 1
    session.pool.unshadowed, session.cursor.replies = [], {}
    session.cursor.cleared_at = session.cursor.advance()


@folds.on(DesignRenewed)
def _renewed(session: SessionState, body: DesignRenewed, event: Event) -> None:
    session.cursor.cleared_at = session.cursor.advance()


@folds.on(SessionPaused)
def _paused(session: SessionState, body: SessionPaused, event: Event) -> None:
    session.control.paused = body.on
    restart_vetoes(session, event)


@folds.on(ClocksRestarted)
def _clocks_restarted(session: SessionState, body: ClocksRestarted, event: Event) -> None:
    restart_vetoes(session, event)


@folds.on(SessionEnded)
def _ended(session: SessionState, body: SessionEnded, event: Event) -> None:
    leave_unanswered(session, event)
    session.status, session.ended_at = body.status, session.ended_at or event.time
    touch_page(session, event)


@folds.on(CopiesListed)
def _copies_listed(session: SessionState, body: CopiesListed, event: Event) -> None:
    session.erasure.copies, session.erasure.task_folders = body.copies, body.task_folders
    session.erasure.sites = body.sites


@folds.on(SessionErased)
def _erased(session: SessionState, body: SessionErased, event: Event) -> None:
    session.erasure.done = True
