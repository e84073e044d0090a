"""How each kind of request has fared at its level, and the step that this speaks for."""

import math
from dataclasses import dataclass

from oz_jupyter.model.automation import OTHER, Level, Promotion
from oz_jupyter.model.errors import OzError
from oz_jupyter.model.events import Fact, KindMoved
from oz_jupyter.model.state import SessionState, State, Tally, TurnState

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


def count(state: State, session: SessionState, turn: TurnState, *, stepped_in: bool) -> None:
    """For a turn that has just closed. A planned fault says nothing of the backend, and nor does practice."""
    if session.settings.promote is None or session.purpose in ("practice", "bot") or turn.fault or turn.prompt is None:
        return
    if turn.level in ("review", "veto", "auto") and any(each.role == "generate" for each in turn.attempts):
        tally = state.tallies.setdefault((turn.kind, turn.level), Tally())
        tally.turns += 1
        tally.unedited += not stepped_in
        state.evidence_at = state.position


def standings(state: State, session: SessionState) -> list[Standing]:
    promote, rules = session.settings.promote, session.settings.rules
    if promote is None:
        return []
    written = {rule.kind: rule.level for rule in rules} | {OTHER: None}
    return [
        _standing(state, promote, kind, state.kinds.get(kind) or level or session.declared_level)
        for kind, level in written.items()
    ]


def move(state: State, session: SessionState, kind: str, level: Level | None, operator: str) -> Fact:
    standing = next((each for each in standings(state, session) if each.kind == kind), None)
    if standing is None or standing.proposed is None or level not in (None, standing.proposed):
        raise OzError(
            f"No such step is proposed for {kind!r} just now. study.automation() shows how near each kind is."
        )
    evidence = {name: getattr(standing, name) for name in ("unedited", "turns", "bound", "threshold")}
    moved = KindMoved(request=kind, before=standing.level, level=standing.proposed, operator=operator, **evidence)
    return Fact(moved, actor="operator")


def _standing(state: State, promote: Promotion, kind: str, level: Level) -> Standing:
    tally = state.tallies.get((kind, level), Tally())
    bound, proposed = wilson_lower(tally.unedited, tally.turns), None
    if level in _DOWN and tally.turns - tally.unedited >= promote.step_ins:
        proposed = _DOWN[level]
    elif level in _UP and level != promote.up_to and bound >= promote.threshold:
        proposed = _UP[level]
    return Standing(kind, level, tally.unedited, tally.turns, bound, promote.threshold, proposed)
