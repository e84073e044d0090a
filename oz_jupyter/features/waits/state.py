"""What lengthened the wait for each reply."""

from dataclasses import dataclass
from datetime import datetime

from oz_jupyter.core.events.base import Event
from oz_jupyter.core.events.turns import TurnAnswered, TurnMerged
from oz_jupyter.core.rules.levels import level_of
from oz_jupyter.core.settings.levels import BY_HAND
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.tables import Folds, turn_of
from oz_jupyter.features.outages.events import Outage
from oz_jupyter.features.outages.state import lost_since

folds = Folds()


@dataclass(slots=True)
class TurnWait(Slice):
    """What lengthened the wait for one reply."""

    kept = ("queued_s", "behind_until", "first_asked_at", "outage_s", "paused")

    queued_s: float = 0.0
    """How long its backend was not asked because Oz was holding back an earlier reply."""
    behind_until: datetime | None = None
    """When the last of the messages before it was answered, if it had to wait for one."""
    first_asked_at: datetime | None = None
    """When the first of the earlier messages that its reply covers was sent."""
    outage_s: float = 0.0
    paused: bool = False
    """The session was paused while this turn waited for its reply."""

    @property
    def interrupted(self) -> bool:
        """Whether a pause or an outage fell in it."""
        return self.paused or self.outage_s > 0


@folds.on(TurnAnswered)
def _answered(session: SessionState, body: TurnAnswered, event: Event) -> None:
    turn = turn_of(session, event)
    for later in session.waiting if (held_from := turn.reply.decided_at) else ():
        if held_from and later.asked_at and not later.attempts and level_of(session, later) not in BY_HAND:
            TurnWait.of(later).queued_s += (event.time - max(held_from, later.asked_at)).total_seconds()
    for later in session.open_turns.values():
        if later.number > turn.number:
            TurnWait.of(later).behind_until = turn.reply.answered_at


@folds.on(TurnMerged)
def _merged(session: SessionState, body: TurnMerged, event: Event) -> None:
    if (covering := session.turns.get(body.into)) and (asked_at := turn_of(session, event).asked_at):
        wait = TurnWait.of(covering)
        wait.first_asked_at = min(wait.first_asked_at or asked_at, asked_at)
        session.changes.turns.touch(covering.number, event.seq)


@folds.on(Outage)
def _outage(session: SessionState, body: Outage, event: Event) -> None:
    for turn in session.open_turns.values():
        TurnWait.of(turn).outage_s += lost_since(body, turn.asked_at) if turn.asked_at else 0
