"""The wait that each turn aims at."""

from dataclasses import dataclass
from datetime import timedelta

from oz_jupyter.core.events.base import Event
from oz_jupyter.core.events.turns import NoticeShown, ReplyDecided
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.tables import Folds, turn_of
from oz_jupyter.features.pacing.events import TurnPaced

folds = Folds()


@dataclass(slots=True)
class TurnPace(Slice):
    """The wait that a turn aims at, and how many holding messages it has had."""

    kept = ("target_s",)

    target_s: float | None = None
    holdings: int = 0


@folds.on(TurnPaced)
def _paced(session: SessionState, body: TurnPaced, event: Event) -> None:
    TurnPace.of(turn_of(session, event)).target_s = body.target_s


@folds.on(NoticeShown)
def _notice_shown(session: SessionState, body: NoticeShown, event: Event) -> None:
    TurnPace.of(turn_of(session, event)).holdings += body.holding


@folds.on(ReplyDecided)
def _decided(session: SessionState, body: ReplyDecided, event: Event) -> None:
    turn = turn_of(session, event)
    if (outgoing := turn.reply.outgoing) and turn.asked_at and (target_s := TurnPace.of(turn).target_s):
        aimed = turn.asked_at + timedelta(seconds=target_s) + timedelta(seconds=body.delay_s)
        outgoing.starts_at = max(outgoing.starts_at, aimed)
