"""How the accounting of waits joins the core."""

from oz_jupyter.core.columns import Column, TurnColumns, between
from oz_jupyter.core.feature import Feature
from oz_jupyter.features.waits.split import added_s, split_wait
from oz_jupyter.features.waits.state import TurnWait, folds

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
