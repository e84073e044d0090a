"""Splits a wait into parts that add up to it."""

from typing import NamedTuple

from oz_jupyter.core.columns import between
from oz_jupyter.core.settings.levels import BY_HAND
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.features.waits.state import TurnWait


class WaitParts(NamedTuple):
    """The parts of a wait that are worked out, and not logged."""

    queue_s: float | None = None
    generation_s: float | None = None
    review_s: float | None = None


def added_s(turn: TurnState) -> float | None:
    """Return the seconds for which Oz itself held things up."""
    held = between(turn.reply.decided_at or turn.reply.answered_at, turn.reply.answered_at)
    return None if held is None else held + TurnWait.of(turn).queued_s


def split_wait(turn: TurnState) -> WaitParts:
    """Return all but `permission_s` and `added_s`. Work that overlaps counts once, so that the five add up."""
    asked, end, wait = turn.asked_at, turn.reply.decided_at or turn.reply.answered_at, TurnWait.of(turn)
    if asked is None or end is None or turn.reply.answered_at is None:
        return WaitParts()
    left = max((end - asked).total_seconds() - wait.queued_s - turn.review.permission_s, 0)
    attempts = [] if turn.review.shadowed else [attempt for attempt in turn.attempts if not attempt.operator]
    free_at = attempts[0].started_at if attempts and turn.level not in BY_HAND else wait.behind_until or asked
    free_at = min(free_at, end, *(attempt.started_at for attempt in attempts))
    queue = min(max((free_at - asked).total_seconds() - wait.queued_s, 0), left)
    worked, reached = 0.0, asked
    for attempt in attempts:
        stop = min(attempt.ended_at or end, end)
        worked += max((stop - max(attempt.started_at, reached)).total_seconds(), 0)
        reached = max(reached, stop)
    generation = min(max(worked - turn.review.permission_s, 0), left - queue)
    return WaitParts(round(queue, 6), round(generation, 6), round(left - queue - generation, 6))
