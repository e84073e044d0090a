"""Leaves waits that hold a pause or an outage out of summaries."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_WAITS = (
    "latency_s",
    "waited_s",
    "queue_s",
    "generation_s",
    "permission_s",
    "review_s",
    "added_s",
    "product_s",
    "missed_s",
)


def interrupted(turns: "pd.DataFrame") -> "pd.Series[bool]":
    """Return, for each turn, whether a pause or an outage fell in its wait."""
    return turns.paused.fillna(False).astype(bool) | (turns.outage_s > 0)


def uninterrupted(turns: "pd.DataFrame") -> "pd.DataFrame":
    """Return the turns with each interrupted wait blanked, since it says nothing of the assistant's speed."""
    if not {"paused", "outage_s"} <= set(turns.columns):
        return turns
    return turns.assign(**{name: turns[name].mask(interrupted(turns)) for name in _WAITS if name in turns})
