"""Works out which kinds of request are ready to be automated."""

from bisect import bisect_left

import pandas as pd
from rapidfuzz.distance import Levenshtein

from oz_jupyter.analysis.frames.dataframe import typed
from oz_jupyter.analysis.stats.measures import JUDGED
from oz_jupyter.core.columns import ColumnKind
from oz_jupyter.core.errors import OzError
from oz_jupyter.features.promotion.standings import wilson_lower

_CLOSE = 0.8


def readiness(turns: pd.DataFrame, drafts: pd.DataFrame, threshold: float) -> pd.DataFrame:
    if isinstance(threshold, bool) or not isinstance(threshold, int | float) or not 0 < threshold < 1:
        raise OzError(f"The threshold is a share between 0 and 1, such as 0.8, and {threshold!r} is not.")
    written = drafts[drafts.role == "generate"].assign(turned_down=lambda rows: rows.status == "rejected")
    tried = written.groupby(["session", "turn"])[["shadow", "turned_down"]].any().reset_index()
    # A planned fault says nothing of the backend, and a reply that nobody judged says nothing of its drafts.
    usable = turns[turns.draft.notna() & turns.fault.isna() & turns.prompt.notna()].merge(tried)
    rows = []
    for kind, own in usable.groupby("kind", sort=False):
        stopped = (own.status == "stopped") & own.level.isin(["review", "veto"])
        judged = own[~own.shadow & (own.decision.isin(JUDGED) | stopped)]
        clean = int((judged.decision.isin(["approved", "unopposed"]) & ~judged.turned_down).sum())
        unseen = own[own.shadow & own.reply.notna()]
        alike = pd.Series(map(Levenshtein.normalized_similarity, unseen.draft, unseen.reply), dtype="float64")
        close, bound = int((alike >= _CLOSE).sum()), wilson_lower(clean, len(judged))
        if len(judged) or len(unseen):
            shadowed = (len(unseen), close, wilson_lower(close, len(unseen)), alike.median())
            rows.append(
                (kind, len(judged), clean, bound, bound >= threshold, _needed(clean, len(judged), threshold), *shadowed)
            )
    counts: dict[str, ColumnKind] = {"kind": "text", "reviewed": "int", "unedited": "int"}
    shadow: dict[str, ColumnKind] = {"shadowed": "int", "close": "int", "close_bound": "float", "similarity": "float"}
    return typed(rows, **counts, bound="float", ready="bool", needed="int", **shadow)


def _needed(clean: int, judged: int, threshold: float) -> int:
    """Return how many more unedited approvals in a row would reach the threshold."""
    return bisect_left(range(10**9), True, key=lambda more: wilson_lower(clean + more, judged + more) >= threshold)
