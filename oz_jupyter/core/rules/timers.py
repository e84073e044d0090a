"""The one home of timers: what is due next in a session, the core's and the features' alike."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial

from oz_jupyter.core.feature import Attendance, Feature, Stopwatch, Timer
from oz_jupyter.core.feature_list import features_of, first
from oz_jupyter.core.parts import text_of
from oz_jupyter.core.rules import delivery
from oz_jupyter.core.rules.holds import owes_pipeline
from oz_jupyter.core.rules.levels import level_of
from oz_jupyter.core.rules.work_order import next_in_paced_reply
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.state.turn import Outgoing, TurnState

_PIECE_S = 0.1


def next_timer(session: SessionState, attendance: Attendance) -> Timer | None:
    """Return the next thing to happen, and when. All of it follows from the state, so a restart loses no timer."""
    return min(_timers(session, attendance), key=lambda timer: timer.at, default=None)


def veto_ends(session: SessionState, turn: TurnState) -> datetime | None:
    """Return when a turn's draft goes out unless the operator steps in, if that clock is running."""
    draft = turn.attempt("ready")
    if level_of(session, turn) != "veto" or turn.reply.outgoing or not (draft and draft.ended_at and turn.releasable):
        return None
    if owes_pipeline(session, turn) or session.phase.paused_at:
        return None
    # After a change of level or a restart, the operator gets the whole time.
    since = max(draft.ended_at, turn.review.moved_at or draft.ended_at, session.control.moved_at)
    return since + timedelta(seconds=session.settings.veto_s)


def stopwatch_of(state: State, session: SessionState) -> Stopwatch | None:
    """Return the clock of a session's deadlines, if that can be paused."""
    return first(features_of(state).ask(Feature.stopwatch, state, session))


def _timers(session: SessionState, attendance: Attendance) -> Iterator[Timer]:
    sending = session.sending
    reachable = sending and not any(features_of(session).ask(Feature.unreachable, sending[0]))
    if reachable and (outgoing := sending[0].reply.outgoing) and not is_held(session, outgoing):
        yield _next_piece(session, sending[0], outgoing)
    if session.phase.paused_at:
        return
    for turn in session.waiting:
        if (draft := turn.attempt("ready")) and (ends := veto_ends(session, turn)):
            yield Timer(ends, partial(delivery.release, session, turn, draft, "unopposed"))
    for feature in features_of(session).having(Feature.timers):
        yield from feature.timers(session, attendance)


def is_held(session: SessionState, outgoing: Outgoing) -> bool:
    """Return whether a reply that has not begun waits out a pause. The operator's holds only those nobody sent."""
    paused = session.phase.paused_at or (session.control.paused and not outgoing.decided.operator)
    return bool(paused) and outgoing.piece_at is None


def _next_piece(session: SessionState, turn: TurnState, outgoing: Outgoing) -> Timer:
    """The pieces depend on the text and the speed alone, so they are the same whoever wrote it."""
    text, shown, speed = text_of(outgoing.decided.parts), len(text_of(turn.reply.shown)), outgoing.decided.speed
    end = len(text)
    if speed:
        gap = re.compile(r"\s").search(text, least := shown + max(round(speed * _PIECE_S), 1), least + 12)
        end = gap.start() if gap else least
    if outgoing.piece_at is None or not speed:
        at = outgoing.starts_at
    else:
        at = outgoing.piece_at + timedelta(seconds=outgoing.piece_size / speed)
    if speed and (part := next_in_paced_reply(turn.reply.work, outgoing.decided.parts)):
        return Timer(at, partial(delivery.show_work, turn.number, (part,), "oz"))
    return Timer(at, partial(delivery.go_on, session, turn, text[shown:end] if end < len(text) else None))
