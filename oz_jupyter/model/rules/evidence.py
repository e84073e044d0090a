"""How each kind of request has fared at its level, and the step that this speaks for."""

import math
from dataclasses import dataclass
from operator import attrgetter

from oz_jupyter.model.errors import OzError
from oz_jupyter.model.events import Fact, KindMoved
from oz_jupyter.model.inclusion import Inclusion
from oz_jupyter.model.rules.planning import routed
from oz_jupyter.model.settings.automation import BY_HAND, OTHER, RECENT, Level, Promotion
from oz_jupyter.model.state.session import SessionState, Trial
from oz_jupyter.model.state.study import State
from oz_jupyter.model.state.turn import TurnState

_Z = 1.959964
_UP: dict[Level, Level] = {"review": "veto", "veto": "auto"}
_DOWN: dict[Level, Level] = {"veto": "review", "auto": "veto"}


def wilson_lower(successes: int, trials: int) -> float:
    """The lower end of the 95% Wilson score interval."""
    if not trials:
        return 0.0
    share, spread = successes / trials, _Z * _Z / trials
    margin = _Z * math.sqrt(share * (1 - share) / trials + spread / (4 * trials))
    return max((share + spread / 2 - margin) / (1 + spread), 0.0)


@dataclass(frozen=True)
class Standing:
    kind: str
    level: Level
    unedited: int
    turns: int
    bound: float
    threshold: float
    proposed: Level | None


def count(state: State, session: SessionState, turn: TurnState) -> None:
    """For a turn that has just closed. A planned fault says nothing of the backend, nor does a fallback."""
    if session.settings.promote is None or turn.fault or turn.prompt is None:
        return
    level, drafted = session.assigned(turn.route), [each for each in turn.attempts if each.role == "generate"]
    if level in BY_HAND or all(each.operator for each in drafted) or any(each.post == "fallback" for each in drafted):
        return
    as_drafted = turn.picked is not None and turn.decision in ("approved", "unopposed", "automatic")
    unedited = as_drafted and not turn.stepped_in and turn.gist is None
    session.trials.append(Trial(state.position, turn.kind, level, unedited, turn))
    state.evidence_at = state.position


def leading(state: State) -> SessionState | None:
    """Return the latest session that has `promote` and counts. The standings are read by its settings."""
    having, left_out = [each for each in state.sessions.values() if each.settings.promote], Inclusion().left_out(state)
    return next((each for each in reversed(having) if each.id not in left_out), next(iter(having), None))


def standings(state: State, session: SessionState) -> list[Standing]:
    promote = session.settings.promote
    if promote is None:
        return []
    kinds = [*(rule.kind for rule in session.settings.rules), OTHER]
    rule = Inclusion()
    counted = [
        trial
        for each in rule.sessions(state)
        for trial in each.trials
        if rule.takes_block(trial.turn.block, counted=trial.turn.counted)
    ]
    return [_standing(counted, promote, kind, session.assigned(routed(state, session, kind))) for kind in kinds]


def move(state: State, session: SessionState, kind: str, level: Level | None, operator: str) -> Fact:
    standing = next((each for each in standings(state, session) if each.kind == kind), None)
    if standing is None or standing.proposed is None or level not in (None, standing.proposed):
        raise OzError(
            f"No such step is proposed for {kind!r} just now. study.automation() shows how near each kind is."
        )
    evidence = {name: getattr(standing, name) for name in ("unedited", "turns", "bound", "threshold")}
    moved = KindMoved(request=kind, before=standing.level, level=standing.proposed, operator=operator, **evidence)
    return Fact(moved, actor="operator")


def _standing(counted: list[Trial], promote: Promotion, kind: str, level: Level) -> Standing:
    trials = sorted((each for each in counted if (each.kind, each.level) == (kind, level)), key=attrgetter("seq"))
    unedited = sum(each.unedited for each in trials)
    bound, proposed = wilson_lower(unedited, len(trials)), None
    if level in _DOWN and sum(not each.unedited for each in trials[-RECENT:]) >= promote.step_ins:
        proposed = _DOWN[level]
    elif level in _UP and level != promote.up_to and bound >= promote.threshold:
        proposed = _UP[level]
    return Standing(kind, level, unedited, len(trials), bound, promote.threshold, proposed)
