"""Draws the wait that a turn aims at."""

import math
from random import Random

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.features.faults.state import fault_of
from oz_jupyter.features.pacing.settings import LogNormal, Pacing
from oz_jupyter.features.pacing.state import TurnPace
from oz_jupyter.features.procedure.inclusion import Inclusion
from oz_jupyter.features.waits.state import TurnWait

_FEWEST_MANUAL = 5


def manual_waits(state: State) -> list[float]:
    """Return how long each unpaced reply by hand took. Pilots stand in until the study has enough of its own."""
    for rule in (Inclusion(), Inclusion.of("pilot")):
        waits = [
            (ready - turn.asked_at).total_seconds()
            for session, turn in rule.turns(state)
            if turn.reply.decision in ("written", "canned")
            and TurnPace.of(turn).target_s is None
            and not (fault_of(turn) or session.start.imported)
            if not TurnWait.of(turn).interrupted  # Or somebody else would be made to sit through that.
            if turn.asked_at and (ready := turn.reply.decided_at or turn.reply.answered_at)
        ]
        if len(waits) >= _FEWEST_MANUAL:
            break
    return waits


def check_manual_waits(state: State, pacing: Pacing | None) -> None:
    """Refuse `wait_s = "manual"` in a study with too few replies by hand."""
    if pacing and pacing.wait_s == "manual" and (count := len(manual_waits(state))) < _FEWEST_MANUAL:
        raise OzError(
            f'wait_s = "manual" draws on replies that were written by hand with no pacing, and this study has '
            f"{count}. Run a manual session of {_FEWEST_MANUAL} turns first, or give seconds."
        )


def draw_wait_s(state: State, session: SessionState, pacing: Pacing, dice: Random) -> float | None:
    """Return the wait for one turn, or None if there is nothing to draw it from."""
    match pacing.wait_s:
        case "manual":
            # An exclusion can empty the pool in mid-session, which must not suddenly speed the replies up.
            pool = manual_waits(state) or [
                wait for turn in session.turns.values() if (wait := TurnPace.of(turn).target_s)
            ]
            return dice.choice(pool) if pool else None
        case LogNormal(median=median, spread=spread):
            return min(dice.lognormvariate(math.log(median), spread), 3600)
        case (shortest, longest):
            return dice.uniform(shortest, longest)
        case seconds:
            return seconds
