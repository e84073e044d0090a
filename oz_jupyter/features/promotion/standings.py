"""How each kind of request has fared at its level, and the step that this speaks for."""

import math
from dataclasses import dataclass
from operator import attrgetter

from oz_jupyter.core.rules.levels import assigned_level, route_for
from oz_jupyter.core.settings.levels import Level
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.features.procedure.inclusion import Inclusion
from oz_jupyter.features.promotion.settings import RECENT, Promotion, PromotionSettings
from oz_jupyter.features.promotion.state import DraftEvidence, Promotions, counted_drafts, promotes
from oz_jupyter.features.routing.feature import RoutingSettings

_Z = 1.959964
_UP: dict[Level, Level] = {"review": "veto", "veto": "auto"}
_DOWN: dict[Level, Level] = {"veto": "review", "auto": "veto"}


def wilson_lower(successes: int, trials: int) -> float:
    """Return the lower end of the 95% Wilson score interval."""
    if not trials:
        return 0.0
    share, spread = successes / trials, _Z * _Z / trials
    margin = _Z * math.sqrt(share * (1 - share) / trials + spread / (4 * trials))
    return max((share + spread / 2 - margin) / (1 + spread), 0.0)


@dataclass(frozen=True)
class Standing:
    """How one kind of request has fared at its level."""

    kind: str
    level: Level
    unedited: int
    turns: int
    bound: float
    threshold: float
    proposed: Level | None


def leading(state: State) -> SessionState | None:
    """Return the latest session that has `promote` and counts. The standings are read by its settings."""
    having, left_out = list(filter(promotes, state.sessions.values())), Inclusion().left_out(state)
    return next((session for session in reversed(having) if session.id not in left_out), next(iter(having), None))


def standings(state: State, session: SessionState) -> list[Standing]:
    """Return the standing of each kind of request, by a session's settings."""
    promote = PromotionSettings.of(session.settings).promote
    if promote is None:
        return []
    kinds = RoutingSettings.of(session.settings).kinds
    promotions = Promotions.of(state)
    trials = (DraftEvidence(*row) for other in Inclusion().sessions(state) for row in counted_drafts(other))
    counted = [trial for trial in trials if trial.seq > promotions.moved_at(trial.kind)]
    return [
        _standing(counted, promote, kind, assigned_level(session, route_for(state, session, kind))) for kind in kinds
    ]


def _standing(counted: list[DraftEvidence], promote: Promotion, kind: str, level: Level) -> Standing:
    trials = sorted((trial for trial in counted if (trial.kind, trial.level) == (kind, level)), key=attrgetter("seq"))
    unedited = sum(trial.unedited for trial in trials)
    bound, proposed = wilson_lower(unedited, len(trials)), None
    if level in _DOWN and sum(not trial.unedited for trial in trials[-RECENT:]) >= promote.step_ins:
        proposed = _DOWN[level]
    elif level in _UP and level != promote.up_to and bound >= promote.threshold:
        proposed = _UP[level]
    return Standing(kind, level, unedited, len(trials), bound, promote.threshold, proposed)
