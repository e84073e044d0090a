"""How the events about a session as a whole change it."""

from oz_jupyter.model import events as e
from oz_jupyter.model.events.course import DesignRenewed
from oz_jupyter.model.folds import course as fold_course
from oz_jupyter.model.folds.folding import Folds, leave_unanswered, touch_page
from oz_jupyter.model.settings.assistant import Settings
from oz_jupyter.model.state.session import AgentState, Interface, SessionState
from oz_jupyter.model.views.profile import profile

on = Folds()


@on(e.SessionConfigured)
def _configured(session: SessionState, body: e.SessionConfigured, event: e.Event) -> None:
    before = session.settings.name, profile(session)
    for post in list(session.agents):
        if body.settings.at(post) != session.settings.at(post) and session.agents[post].status == "failed":
            session.agents[post] = AgentState()
    if (body.settings.level, body.live) != (session.settings.level, session.live):
        session.moved_at = event.time
    if (body.settings.level, "level" in body.live) != (session.settings.level, "level" in session.live):
        session.level_set = event.seq
        for turn in session.open_turns.values() if body.settings.level == "auto" else ():
            turn.halted = False
    session.settings, session.live = body.settings, body.live
    if "level" not in body.live:
        session.declared_level = body.settings.level
    session.touch_open(event.seq)
    session.declared |= body.declared
    session.course.touched |= bool(body.tweaked)
    session.course.tweaks -= body.declared.keys()
    if session.course.block is None:
        session.course.tweaks |= set(body.tweaked)
    session.backends[body.settings.backend.label] = body.settings.backend
    session.tools_changed = event.seq
    if session.settings.completer is None:
        session.suggestion = None
    if before != (session.settings.name, profile(session)):
        session.front.position += 1
        session.front.profile_at = session.front.position


@on(e.SessionReset)
def _reset(session: SessionState, body: e.SessionReset, event: e.Event) -> None:
    leave_unanswered(session, event)
    session.chat += 1
    session.unshadowed = []
    session.edits, session.suggestion, session.front.replies = {}, None, {}
    session.seated = False
    _clear_front(session)


@on(DesignRenewed)
def _renewed(session: SessionState, body: DesignRenewed, event: e.Event) -> None:
    _clear_front(session)


@on(e.SessionEnded)
def _ended(session: SessionState, body: e.SessionEnded, event: e.Event) -> None:
    leave_unanswered(session, event)
    session.status, session.suggestion = body.status, None
    session.ended_at = session.ended_at or event.time
    fold_course.ended(session, body.status, event)
    if body.status == "withdrawn":
        _forget(session, event)


@on(e.SessionErased)
def _erased(session: SessionState, body: e.SessionErased, event: e.Event) -> None:
    session.erased = True
    if session.course.steps:
        touch_page(session, event)


def _clear_front(session: SessionState) -> None:
    session.front.position += 1
    session.front.cleared_at = session.front.position


def _forget(session: SessionState, event: e.Event) -> None:
    """Drop from memory what erasure drops from the log, for whoever folded the events while they were whole."""
    session.settings, session.declared, session.backends = Settings(), {}, {}
    session.agents.clear()
    session.completers = []
    session.keyboard, session.canned, session.saved, session.remarks, session.untested = None, (), (), [], []
    session.calls, session.pending, session.tools_changed = {}, {}, event.seq
    session.interface, session.edits, session.trials = Interface(), {}, []
    for turn in session.turns.values():
        turn.instruction, turn.shared, turn.steps = None, (), {}
        turn.labels, turn.reruns, turn.settings = {}, [], session.settings
        turn.gist, turn.flow, turn.holding = None, None, None
        turn.prompt, turn.shown, turn.calls = None, (), []
        turn.prompt_place = turn.reply_place = None
        for attempt in turn.attempts:
            attempt.definition, attempt.tools, attempt.extras = session.settings.backend, {}, {}
            attempt.draft = attempt.written = attempt.reason = attempt.note = attempt.leak = None
        session.changed.touch(turn.number, event.seq)
    _clear_front(session)
