"""The evidence for each kind of request, and where each has been moved to."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from oz_jupyter.core.events.base import Body, Event
from oz_jupyter.core.events.sessions import SessionEnded, SessionStarted
from oz_jupyter.core.events.turns import TurnAnswered, TurnRouted, TurnStopped
from oz_jupyter.core.rules.levels import assigned_level
from oz_jupyter.core.settings.levels import BY_HAND, Level
from oz_jupyter.core.state.outline import SessionFact
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.state.study import State
from oz_jupyter.core.tables import Folds, turn_of
from oz_jupyter.features.faults.feature import fault_of
from oz_jupyter.features.procedure.events import BlockStarted, SessionExcluded
from oz_jupyter.features.procedure.inclusion import Inclusion
from oz_jupyter.features.procedure.state import TurnPlacement
from oz_jupyter.features.promotion.events import KindMoved
from oz_jupyter.features.promotion.settings import PromotionSettings

folds = Folds()


class DraftEvidence(NamedTuple):
    """What became of one turn's draft, as evidence for its kind of request."""

    seq: int
    kind: str
    level: Level
    unedited: bool


@dataclass(slots=True)
class SessionEvidence(Slice):
    """What became of a session's drafts."""

    kept = ("moves",)

    drafts: list[tuple[int, DraftEvidence]] = field(default_factory=list)
    """Each with the number of its turn."""
    moves: list[tuple[int, str, Level]] = field(default_factory=list)
    """The event, kind of request and new level of each move that was made from this session, for the whole study."""


@dataclass(slots=True)
class Promotions(Slice):
    """The study's promotions."""

    routes: dict[str, TurnRouted] = field(default_factory=dict)
    """Where each kind of request has been moved to."""
    changed_at: int = 0
    """Sequence number of the last event that may have changed the standings."""

    def move(self, seq: int, kind: str, level: Level) -> None:
        """Take in a move, unless a later one is known: those of a resting session come out of order."""
        if seq > self.moved_at(kind):
            self.routes[kind] = TurnRouted(request=kind, level=level, moved=seq)
        self.changed_at = max(self.changed_at, seq)

    def moved_at(self, kind: str) -> int:
        """Return the event that last moved a kind of request, or 0. Only later drafts are evidence for it."""
        return (route.moved or 0) if (route := self.routes.get(kind)) else 0


def _counted_drafts(session: SessionState) -> list[list[object]]:
    rule = Inclusion()
    placed = ((TurnPlacement.of(session.turns[turn]), draft) for turn, draft in SessionEvidence.of(session).drafts)
    return [list(draft) for place, draft in placed if rule.takes_block(place.block, counted=place.counted)]


promotes = SessionFact("promotes", lambda session: PromotionSettings.of(session.settings).promote is not None)
counted_drafts = SessionFact[list[list[Any]]]("drafts", _counted_drafts)
"""The fields of each `DraftEvidence` from a block that counts."""
moves = SessionFact[list[list[Any]]]("moves", lambda session: list(map(list, SessionEvidence.of(session).moves)))


@folds.on_study(KindMoved)
def _moved(state: State, body: KindMoved, event: Event) -> None:
    Promotions.of(state).move(event.seq, body.request, body.level)
    SessionEvidence.of(state.sessions[event.session or ""]).moves.append((event.seq, body.request, body.level))


@folds.on_study(SessionStarted, SessionEnded, SessionExcluded, BlockStarted)
def _who_counts_changed(state: State, body: Body, event: Event) -> None:
    Promotions.of(state).changed_at = event.seq


@folds.on_study(TurnAnswered, TurnStopped)
def _count(state: State, body: TurnAnswered | TurnStopped, event: Event) -> None:
    """A planned fault says nothing of the backend, and nor does a fallback."""
    session = state.sessions[event.session or ""]
    if not promotes(session) or (isinstance(body, TurnStopped) and event.actor != "operator"):
        return
    turn = turn_of(session, event)
    level, drafted = assigned_level(session, turn.route), [tried for tried in turn.attempts if tried.role == "generate"]
    if fault_of(turn) or turn.prompt is None or level in BY_HAND:
        return
    if all(attempt.operator for attempt in drafted) or any(attempt.slot == "fallback" for attempt in drafted):
        return
    as_drafted = turn.reply.picked is not None and turn.reply.decision in ("approved", "unopposed", "automatic")
    unedited = as_drafted and not turn.review.stepped_in and turn.review.gist is None
    SessionEvidence.of(session).drafts.append((turn.number, DraftEvidence(event.seq, turn.kind, level, unedited)))
    Promotions.of(state).changed_at = event.seq
