"""What happens when time has passed: a veto runs out, a paced reply goes on, or a late one is apologised for."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import partial

from oz_jupyter.model.events import Fact
from oz_jupyter.model.parts import text_of
from oz_jupyter.model.rules import delivery
from oz_jupyter.model.rules.attempts import try_again
from oz_jupyter.model.settings.automation import UNREVIEWED
from oz_jupyter.model.state.session import SessionState
from oz_jupyter.model.state.turn import Attempt, Outgoing, TurnState

Due = tuple[datetime, Callable[[], list[Fact]]]
_PIECE_S = 0.1
_LATE_S = 0.5
"""A reply that is ready for its target gets no holding message."""
_AWAY = timedelta(seconds=10)
"""A reload, a dropped connection or a restart does not leave a session unattended."""
_REDRAFTS = 2
_REDRAFT = "Your draft was not sent. {} Write it again without that, and never say which model or program you are."


def next_due(session: SessionState, alone_since: datetime | None) -> Due | None:
    """The next thing to happen, and when. `alone_since` is None while an operator's panel is open on the session."""
    return min(_everything(session, alone_since), key=lambda due: due[0], default=None)


def veto_ends(session: SessionState, turn: TurnState) -> datetime | None:
    draft = turn.attempt("ready")
    if session.level_of(turn) != "veto" or turn.outgoing or not draft or not draft.ended_at or not turn.releasable:
        return None
    if session.unjudged(turn) or session.course.paused_at:
        return None
    # After a change of level or a restart, the operator gets the whole time.
    return max(draft.ended_at, turn.moved_at or draft.ended_at, session.moved_at) + timedelta(
        seconds=session.settings.veto_s
    )


def _everything(session: SessionState, alone_since: datetime | None) -> Iterator[Due]:
    sending = [turn for turn in session.open_turns.values() if turn.outgoing]
    if sending and (outgoing := sending[0].outgoing) and not _held(session, outgoing):
        yield _next_piece(session, sending[0], outgoing)
    if session.course.paused_at:
        return
    for turn in session.waiting:
        draft = turn.attempt("ready")
        if draft and (ends := veto_ends(session, turn)):
            yield ends, partial(delivery.release, session, turn, draft, "unopposed")
        if alone_since and draft and draft.leak and session.level_of(turn) in UNREVIEWED and not session.unjudged(turn):
            yield from _unattended(session, turn, draft, alone_since)
    if not sending and (turn_first := next((turn for turn in session.waiting if turn.asked_at), None)):
        yield from _holding(session, turn_first)


def _held(session: SessionState, outgoing: Outgoing) -> bool:
    """A reply that has not begun waits out the session's pause, and the operator's too if no person sent it."""
    paused = session.course.paused_at or (session.paused and not outgoing.decided.operator)
    return bool(paused) and outgoing.piece_at is None


def _unattended(session: SessionState, turn: TurnState, draft: Attempt, alone_since: datetime) -> Iterator[Due]:
    """Deal with a leak that nobody is there to look at. A new draft shows nothing, so it need not wait for a reload."""
    if not (last_resort := delivery.unattended(session, turn, draft)):
        return
    check = session.settings.leak_check
    redrafts = sum(bool(each.leak) and each.status == "rejected" for each in turn.attempts[turn.asked_again :])
    if check and check.unattended == "redraft" and redrafts < _REDRAFTS:
        yield alone_since, partial(try_again, turn, draft, _REDRAFT.format(draft.leak), "oz")
    else:
        yield alone_since + _AWAY, partial(list, last_resort)


def _holding(session: SessionState, turn: TurnState) -> Iterator[Due]:
    pacing = session.settings.pacing
    if (
        pacing
        and turn.asked_at
        and turn.target_s is not None
        and turn.holdings < len(pacing.holding)
        and not turn.shown
    ):
        late_s = turn.target_s + _LATE_S + turn.holdings * pacing.holding_s
        yield turn.asked_at + timedelta(seconds=late_s), partial(delivery.hold_on, turn, pacing.holding[turn.holdings])


def _next_piece(session: SessionState, turn: TurnState, outgoing: Outgoing) -> Due:
    """The pieces depend on the text and the profile alone, so they are the same whoever wrote it."""
    text, shown, speed = text_of(outgoing.decided.parts), len(text_of(turn.shown)), outgoing.decided.speed
    end = len(text)
    if speed:
        gap = re.compile(r"\s").search(text, least := shown + max(round(speed * _PIECE_S), 1), least + 12)
        end = gap.start() if gap else least
    if outgoing.piece_at is None or not speed:
        at = outgoing.starts_at
    else:
        at = outgoing.piece_at + timedelta(seconds=outgoing.piece_size / speed)
    return at, partial(delivery.go_on, session, turn, text[shown:end] if end < len(text) else None)
