"""The evidence for each kind of request, and where each has been moved to."""

from dataclasses import dataclass, field

from oz_jupyter.core.events.base import Body, Event
from oz_jupyter.core.events.sessions import SessionEnded, SessionStarted
from oz_jupyter.core.events.turns import TurnAnswered, TurnRouted, TurnStopped
from oz_jupyter.core.rules.levels import assigned_level
from oz_jupyter.core.settings.levels import BY_HAND, Level
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.state.study import State
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.core.tables import Folds, turn_of
from oz_jupyter.features.faults.feature import fault_of
from oz_jupyter.features.procedure.events import BlockStarted, SessionExcluded
from oz_jupyter.features.promotion.events import KindMoved
from oz_jupyter.features.promotion.settings import PromotionSettings

folds = Folds()


@dataclass(slots=True)
class DraftEvidence:
    """What became of one turn's draft, as evidence for its kind of request."""

    seq: int
    kind: str
    level: Level
    unedited: bool
    turn: TurnState


@dataclass(slots=True)
class SessionEvidence(Slice):
    """What became of a session's drafts."""

    kept = ("moved",)

    drafts: list[DraftEvidence] = field(default_factory=list)
    moved: bool = False
    """A kind of request was moved from this session, for the whole study."""


@dataclass(slots=True)
class Promotions(Slice):
    """The study's promotions."""

    routes: dict[str, TurnRouted] = field(default_factory=dict)
    """Where each kind of request has been moved to."""
    changed_at: int = 0
    """Sequence number of the last event that may have changed the standings."""


@folds.on_study(KindMoved)
def _moved(state: State, body: KindMoved, event: Event) -> None:
    promotions = Promotions.of(state)
    promotions.routes[body.request] = TurnRouted(request=body.request, level=body.level, moved=event.seq)
    promotions.changed_at = event.seq
    SessionEvidence.of(state.sessions[event.session or ""]).moved = True
    for evidence in map(SessionEvidence.of, state.loaded()):
        evidence.drafts = [draft for draft in evidence.drafts if draft.kind != body.request]


@folds.on_study(SessionStarted, SessionEnded, SessionExcluded, BlockStarted)
def _who_counts_changed(state: State, body: Body, event: Event) -> None:
    Promotions.of(state).changed_at = event.seq


@folds.on_study(TurnAnswered, TurnStopped)
def _count(state: State, body: TurnAnswered | TurnStopped, event: Event) -> None:
    """A planned fault says nothing of the backend, and nor does a fallback."""
    session = state.sessions[event.session or ""]
    if PromotionSettings.of(session.settings).promote is None or (
        isinstance(body, TurnStopped) and event.actor != "operator"
    ):
        return
    turn = turn_of(session, event)
    level, drafted = assigned_level(session, turn.route), [tried for tried in turn.attempts if tried.role == "generate"]
    if fault_of(turn) or turn.prompt is None or level in BY_HAND:
        return
    if all(attempt.operator for attempt in drafted) or any(attempt.slot == "fallback" for attempt in drafted):
        return
    as_drafted = turn.reply.picked is not None and turn.reply.decision in ("approved", "unopposed", "automatic")
    unedited = as_drafted and not turn.review.stepped_in and turn.review.gist is None
    SessionEvidence.of(session).drafts.append(DraftEvidence(event.seq, turn.kind, level, unedited, turn))
    Promotions.of(state).changed_at = event.seq
