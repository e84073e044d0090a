"""Accounts for a participant's wait: which part of it was whose."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from oz_jupyter.core.columns import Column, TurnColumns, between
from oz_jupyter.core.events.base import Event
from oz_jupyter.core.events.turns import TurnAnswered, TurnMerged
from oz_jupyter.core.feature import Feature
from oz_jupyter.core.rules.levels import level_of
from oz_jupyter.core.settings.levels import BY_HAND
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.core.tables import Folds, turn_of
from oz_jupyter.features.outages.feature import Outage, lost_since

folds = Folds()


@dataclass(slots=True)
class TurnWait(Slice):
    """What lengthened the wait for one reply."""

    kept = ("queued_s", "behind_until", "first_asked_at", "outage_s", "paused")

    queued_s: float = 0.0
    """How long its backend was not asked because Oz was holding back an earlier reply."""
    behind_until: datetime | None = None
    """When the last of the messages before it was answered, if it had to wait for one."""
    first_asked_at: datetime | None = None
    """When the first of the earlier messages that its reply covers was sent."""
    outage_s: float = 0.0
    paused: bool = False
    """The session was paused while this turn waited for its reply."""

    @property
    def interrupted(self) -> bool:
        """Whether a pause or an outage fell in it."""
        return self.paused or self.outage_s > 0


@folds.on(TurnAnswered)
def _answered(session: SessionState, body: TurnAnswered, event: Event) -> None:
    turn = turn_of(session, event)
    for later in session.waiting if (held_from := turn.reply.decided_at) else ():
        if held_from and later.asked_at and not later.attempts and level_of(session, later) not in BY_HAND:
            TurnWait.of(later).queued_s += (event.time - max(held_from, later.asked_at)).total_seconds()
    for later in session.open_turns.values():
        if later.number > turn.number:
            TurnWait.of(later).behind_until = turn.reply.answered_at


@folds.on(TurnMerged)
def _merged(session: SessionState, body: TurnMerged, event: Event) -> None:
    if (covering := session.turns.get(body.into)) and (asked_at := turn_of(session, event).asked_at):
        wait = TurnWait.of(covering)
        wait.first_asked_at = min(wait.first_asked_at or asked_at, asked_at)
        session.changes.turns.touch(covering.number, event.seq)


@folds.on(Outage)
def _outage(session: SessionState, body: Outage, event: Event) -> None:
    for turn in session.open_turns.values():
        TurnWait.of(turn).outage_s += lost_since(body, turn.asked_at) if turn.asked_at else 0


class WaitParts(NamedTuple):
    """The parts of a wait that are worked out, and not logged."""

    queue_s: float | None = None
    generation_s: float | None = None
    review_s: float | None = None


def _rounds_held_s(turn: TurnState) -> float:
    return sum(sent.held_s for sent in turn.reply.rounds)


def added_s(turn: TurnState) -> float | None:
    """Return the seconds for which Oz itself held things up."""
    held = between(turn.reply.decided_at or turn.reply.answered_at, turn.reply.answered_at)
    return None if held is None else held + TurnWait.of(turn).queued_s + _rounds_held_s(turn)


def split_wait(turn: TurnState) -> WaitParts:
    """Return the parts that are not logged. Work that overlaps counts once, so that all the parts add up."""
    asked, end, wait = turn.asked_at, turn.reply.decided_at or turn.reply.answered_at, TurnWait.of(turn)
    if asked is None or end is None or turn.reply.answered_at is None:
        return WaitParts()
    elsewhere = wait.queued_s + turn.review.permission_s + turn.reply.product_s + _rounds_held_s(turn)
    left = max((end - asked).total_seconds() - elsewhere, 0)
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


_COLUMNS = TurnColumns(
    "latency_s",
    Column("queue_s", "float", "Waiting behind earlier messages", lambda r: split_wait(r.turn).queue_s),
    Column(
        "generation_s",
        "float",
        "Backends and checks at work, an agent's start included. 0 at `shadow`",
        lambda r: split_wait(r.turn).generation_s,
    ),
    Column("permission_s", "float", "Tool calls waiting for permission", lambda r: r.turn.review.permission_s),
    Column(
        "review_s",
        "float",
        "With the operator: noticing, reading, editing or writing, or a veto's clock",
        lambda r: split_wait(r.turn).review_s,
    ),
    Column("added_s", "float", "Added by Oz: pacing, an undo delay or a planned delay", lambda r: added_s(r.turn)),
    Column(
        "waited_s",
        "float",
        "Like `latency_s`, but from the first of the messages that the reply covers",
        lambda r: between(TurnWait.of(r.turn).first_asked_at or r.turn.asked_at, r.turn.reply.answered_at),
    ),
    Column(
        "outage_s",
        "float",
        "How long the server was down or asleep during the wait",
        lambda r: TurnWait.of(r.turn).outage_s,
    ),
    Column(
        "paused",
        "bool",
        "The session was paused during the wait, which includes that",
        lambda r: TurnWait.of(r.turn).paused,
    ),
)


class WaitsFeature(Feature):
    folds = folds
    turn_columns = (_COLUMNS,)
