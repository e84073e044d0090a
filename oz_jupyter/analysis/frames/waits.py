"""Splits a participant's wait for a reply into its parts, and marks the waits that were interrupted."""

from typing import TYPE_CHECKING, NamedTuple

from oz_jupyter.analysis.frames.columns.column import between
from oz_jupyter.model.settings.automation import BY_HAND
from oz_jupyter.model.state.turn import TurnState

if TYPE_CHECKING:
    import pandas as pd

_WAITS = ("latency_s", "waited_s", "queue_s", "generation_s", "permission_s", "review_s", "added_s", "missed_s")


def interrupted(turns: "pd.DataFrame") -> "pd.Series[bool]":
    """Return, for each turn, whether a pause or an outage fell in its wait."""
    return turns.paused.fillna(False).astype(bool) | (turns.outage_s > 0)


def uninterrupted(turns: "pd.DataFrame") -> "pd.DataFrame":
    """Return the turns with each interrupted wait blanked, since it says nothing of the assistant's speed."""
    if not {"paused", "outage_s"} <= set(turns.columns):
        return turns
    return turns.assign(**{name: turns[name].mask(interrupted(turns)) for name in _WAITS if name in turns})


class Split(NamedTuple):
    """The seconds of a wait that were spent in the queue, on generation and on review."""

    queue_s: float | None = None
    generation_s: float | None = None
    review_s: float | None = None


def added_s(turn: TurnState) -> float | None:
    held = between(turn.decided_at or turn.answered_at, turn.answered_at)
    return None if held is None else held + turn.queued_s


def missed_s(turn: TurnState) -> float | None:
    took = between(turn.asked_at, turn.decided_at)
    return None if took is None or turn.target_s is None else max(took - turn.queued_s - turn.target_s, 0)


def split(turn: TurnState) -> Split:
    """Return the parts of a wait, apart from `permission_s` and `added_s`. Overlapping work counts once."""
    asked, end = turn.asked_at, turn.decided_at or turn.answered_at
    if asked is None or end is None or turn.answered_at is None:
        return Split()
    left = max((end - asked).total_seconds() - turn.queued_s - turn.permission_s, 0)
    attempts = [] if turn.shadowed else [attempt for attempt in turn.attempts if not attempt.operator]
    free_at = attempts[0].started_at if attempts and turn.level not in BY_HAND else turn.behind_until or asked
    free_at = min(free_at, end, *(attempt.started_at for attempt in attempts))
    queue = min(max((free_at - asked).total_seconds() - turn.queued_s, 0), left)
    worked, reached = 0.0, asked
    for attempt in attempts:
        stop = min(attempt.ended_at or end, end)
        worked += max((stop - max(attempt.started_at, reached)).total_seconds(), 0)
        reached = max(reached, stop)
    generation = min(max(worked - turn.permission_s, 0), left - queue)
    return Split(round(queue, 6), round(generation, 6), round(left - queue - generation, 6))
