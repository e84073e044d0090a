"""What is settled about a turn as it is asked: its route, its waiting time, and any fault that is planned for it."""

import math
from itertools import chain, takewhile
from random import Random

from oz_jupyter.model.errors import OzError, unknown
from oz_jupyter.model.events import Body, FaultPlanned, TurnPaced, TurnRouted
from oz_jupyter.model.inclusion import Inclusion
from oz_jupyter.model.settings.automation import BY_HAND, OTHER, Rule
from oz_jupyter.model.settings.illusion import LogNormal, Pacing
from oz_jupyter.model.settings.patterns import SEARCHED, has
from oz_jupyter.model.state.session import SessionState
from oz_jupyter.model.state.study import State

_FEWEST_MANUAL = 5


def route(state: State, session: SessionState, text: str) -> TurnRouted | None:
    settings = session.settings
    if not settings.rules and settings.promote is None:
        return None

    def matches(rule: Rule) -> bool:
        watched = rule.level in (*BY_HAND, "review")  # In doubt, a person should see it.
        worded = rule.pattern is None or has(rule.pattern, text[:SEARCHED], if_too_long=watched)
        return bool((rule.pattern or rule.task) and worded and rule.task in (None, settings.task))

    return routed(state, session, next((rule.kind for rule in settings.rules if matches(rule)), OTHER))


def routed(state: State, session: SessionState, kind: str) -> TurnRouted:
    rules = {rule.kind: rule for rule in session.settings.rules}
    if kind not in (*rules, OTHER):
        raise unknown("kind of request:", kind, [*rules, OTHER])
    written = TurnRouted(request=kind, level=rules[kind].level if kind in rules else None)
    # A session or kind that is meant to be answered by hand, such as a control condition, is never promoted.
    promotable = session.settings.promote and session.assigned(written) not in BY_HAND
    return state.kinds.get(kind, written) if promotable else written


def planned(state: State, session: SessionState, number: int) -> list[Body]:
    """The same study seed, session and turn always give the same plan."""
    settings, bodies = session.settings, list[Body]()

    def dice(purpose: str) -> Random:
        return Random(f"{state.design.seed} {session.id} {number} {purpose}")

    if settings.pacing and (wait_s := _wait_s(state, session, settings.pacing, dice("wait"))) is not None:
        bodies.append(TurnPaced(target_s=round(wait_s, 3)))
    # Turns count within the block. A fault whose turn was an unprompted reply falls on the next message.
    entered = session.course.block.entered if session.course.block else 0
    earlier = (
        list(takewhile(lambda turn: turn.seq > entered, reversed(session.turns.values()))) if settings.faults else []
    )
    position = len(earlier) + 1
    first = position - sum(1 for _ in takewhile(lambda turn: turn.prompt is None, earlier))
    listed = (fault for fault in settings.faults if any(first <= each <= position for each in fault.turns))
    drawn = (fault for at, fault in enumerate(settings.faults) if dice(f"fault {at}").random() < fault.rate)
    fault = next(chain(listed, drawn), None)
    return [*bodies, FaultPlanned(fault=fault)] if fault else bodies


def manual_waits(state: State) -> list[float]:
    """Return how long each unpaced reply by hand took. Pilots stand in until the study has enough of its own."""
    for rule in (Inclusion(), Inclusion.of("pilot")):
        waits = [
            (ready - turn.asked_at).total_seconds()
            for session, turn in rule.turns(state)
            if turn.decision in ("written", "canned") and turn.target_s is None and not (turn.fault or session.imported)
            if not (turn.paused or turn.outage_s)  # Or somebody else would be made to sit through that.
            if turn.asked_at and (ready := turn.decided_at or turn.answered_at)
        ]
        if len(waits) >= _FEWEST_MANUAL:
            break
    return waits


def check_manual_waits(state: State, pacing: Pacing | None) -> None:
    if pacing and pacing.wait_s == "manual" and (count := len(manual_waits(state))) < _FEWEST_MANUAL:
        raise OzError(
            f'wait_s = "manual" draws on replies that were written by hand with no pacing, and this study has '
            f"{count}. Run a manual session of {_FEWEST_MANUAL} turns first, or give seconds."
        )


def _wait_s(state: State, session: SessionState, pacing: Pacing, dice: Random) -> float | None:
    match pacing.wait_s:
        case "manual":
            # An exclusion can empty the pool in mid-session, which must not suddenly speed the replies up.
            pool = manual_waits(state) or [each.target_s for each in session.turns.values() if each.target_s]
            return dice.choice(pool) if pool else None
        case LogNormal(median=median, spread=spread):
            return min(dice.lognormvariate(math.log(median), spread), 3600)
        case (shortest, longest):
            return dice.uniform(shortest, longest)
        case seconds:
            return seconds
