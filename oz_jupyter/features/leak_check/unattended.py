"""What happens to a draft that the leak check has stopped, when no operator is there to look at it."""

from datetime import datetime, timedelta
from functools import partial

from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.events.turns import TurnStopped
from oz_jupyter.core.feature import Timer
from oz_jupyter.core.rules import delivery
from oz_jupyter.core.rules.attempts import try_again
from oz_jupyter.core.rules.holds import owes_pipeline
from oz_jupyter.core.rules.levels import level_of
from oz_jupyter.core.settings.levels import UNREVIEWED
from oz_jupyter.core.state.attempt import Attempt
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.features.language.words import IN_ENGLISH, words_of
from oz_jupyter.features.leak_check.settings import LeakCheck

_AWAY = timedelta(seconds=10)
"""A reload, a dropped connection or a restart does not leave a session unattended."""
_REDRAFTS = 2
_REDRAFT = "Your draft was not sent. {} Write it again without that, and never say which model or program you are."


def unattended_timer(session: SessionState, turn: TurnState, check: LeakCheck, alone_since: datetime) -> Timer | None:
    """Return what the study has declared for this turn's leak, and when."""
    draft = turn.attempt("ready")
    if not (draft and draft.leak) or level_of(session, turn) not in UNREVIEWED or owes_pipeline(session, turn):
        return None
    if check.unattended == "hold" or turn.review.halted or turn.held:
        return None
    redrafts = sum(
        bool(tried.leak) and tried.status == "rejected" for tried in turn.attempts[turn.review.asked_again :]
    )
    if check.unattended == "redraft" and redrafts < _REDRAFTS:  # That shows nothing, so it need not wait for a reload.
        return Timer(alone_since, partial(try_again, turn, draft, _REDRAFT.format(draft.leak), "oz"))
    return Timer(alone_since + _AWAY, partial(_last_resort, session, turn, draft, check))


def _last_resort(session: SessionState, turn: TurnState, draft: Attempt, check: LeakCheck) -> list[PendingEvent]:
    if check.unattended == "send":
        return delivery.release(session, turn, draft, "automatic")
    if not turn.visible:  # They asked nothing, so an apology would make no sense.
        return [PendingEvent(TurnStopped(), turn.number)]
    say = words_of(session.settings)("cannot_help") if check.say == IN_ENGLISH("cannot_help") else check.say
    return delivery.stand_in(session, turn, say, "leak check")
