"""Tests whether a reply's wait or length shows that it was by hand, reviewed or automatic."""

import math
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

from oz_jupyter.analysis.frames.dataframe import typed
from oz_jupyter.analysis.frames.waits import uninterrupted
from oz_jupyter.core.columns import ColumnKind

REPLY_MODES = {
    **dict.fromkeys(("written", "canned", "replaced"), "by hand"),
    **dict.fromkeys(("approved", "edited", "unopposed"), "reviewed"),
    "automatic": "automatic",
}
"""How much a person took part in a reply, by its decision."""
_RESAMPLES = 499
_ALPHA = 0.05
_FEWEST_REPLIES = 10
_FEWEST_PEOPLE = 5
_HIDDEN = 0.2
"""How far from chance a cue may be and still count as hidden."""


def detectability(turns: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each cue and each pair of modes."""
    answered = uninterrupted(turns[turns.status == "answered"])
    cues = {"latency_s": answered.latency_s, "length": answered.reply.str.len().astype("float64")}
    modes, rows = answered.decision.map(REPLY_MODES), []
    for cue, values in cues.items():
        groups = {mode: values[modes == mode].dropna() for mode in dict.fromkeys(REPLY_MODES.values())}
        for a, b in combinations((mode for mode, group in groups.items() if len(group)), 2):
            both = pd.concat([groups[a], groups[b]])
            first, people = np.arange(len(both)) < len(groups[a]), pd.factorize(answered.participant[both.index])[0]
            sides = [figure for mode in (a, b) for figure in (len(groups[mode]), groups[mode].median())]
            # Nobody notices that one timer runs a few milliseconds behind another.
            noticeable = _Replies(both.round(1).to_numpy(), first, people)
            rows.append((cue, a, b, *sides, *_Replies(both.to_numpy(), first, people).area(), *noticeable.judge()))
    sizes: dict[str, ColumnKind] = {"n_a": "int", "median_a": "float", "n_b": "int", "median_b": "float"}
    figures: dict[str, ColumnKind] = dict.fromkeys(("auc", "ci_low", "ci_high", "accuracy", "p"), "float")
    return typed(rows, cue="text", a="text", b="text", **sizes, **figures, verdict="text")


class _Replies:
    """Replies of two kinds. One person's replies are alike, so every resampling keeps track of whose they are."""

    def __init__(self, values: np.ndarray, first: np.ndarray, people: np.ndarray) -> None:
        self._ranks = np.unique(values, return_inverse=True)[1]
        self._first, self._people = first, people
        self._share = np.bincount(people, first) / np.bincount(people)
        self._had_both = (self._share > 0) & (self._share < 1)
        self._random = np.random.default_rng(0)

    def judge(self) -> tuple[float, float, str]:
        """Return the accuracy of the best guess, its p, and the verdict."""
        accuracy = self._accuracy(self._first)
        if min(self._first.sum(), (~self._first).sum()) < _FEWEST_REPLIES:
            return accuracy, math.nan, "too few replies"
        as_good = sum(self._accuracy(self._shuffled()) >= accuracy - 1e-12 for _ in range(_RESAMPLES))
        if (p := (1 + as_good) / (1 + _RESAMPLES)) <= _ALPHA:
            return accuracy, p, "reveals"
        _, low, high = self.area()
        testable = self._had_both.any() or math.comb(len(self._share), int(self._share.sum())) >= 2 / _ALPHA
        hidden = testable and low >= 0.5 - _HIDDEN and max(high, accuracy) <= 0.5 + _HIDDEN
        return accuracy, p, "hidden" if hidden else "cannot tell"

    def area(self) -> tuple[float, float, float]:
        """Return the chance that a reply of the first kind has the higher value, and its 95% interval."""
        area, few = self._area(np.ones(len(self._first))), len(self._share) < _FEWEST_PEOPLE
        alone = min((self._share > 0).sum(), (self._share < 1).sum()) < 2
        if (few and not self._had_both.all()) or (alone and not few):
            return area, math.nan, math.nan  # A difference between the kinds cannot be told from one between people.
        units = np.arange(len(self._first)) if few else self._people
        count = int(units.max()) + 1
        weights = (np.bincount(self._random.integers(count, size=count), minlength=count) for _ in range(_RESAMPLES))
        spread = np.nanstd([self._area(weight[units]) for weight in weights]) * math.sqrt(count / (count - 1))
        margin = float(stats.t.ppf(0.975, count - 1) * spread)
        return area, max(area - margin, 0), min(area + margin, 1)

    def _area(self, weights: np.ndarray) -> float:
        first, second = (np.bincount(self._ranks, weights * side) for side in (self._first, ~self._first))
        pairs = first.sum() * second.sum()
        return float(first @ (second.cumsum() - second / 2) / pairs) if pairs else math.nan

    def _accuracy(self, first: np.ndarray) -> float:
        """Return how often the best rule "between x and y" names the kind. This is Kuiper's statistic, rescaled."""
        gap = np.cumsum(np.bincount(self._ranks, first / first.sum() - ~first / (~first).sum()))
        return float(1 + np.ptp(gap)) / 2

    def _shuffled(self) -> np.ndarray:
        """Deal the kinds out afresh: among one person's replies if they had both, and else among whole people."""
        people, share, shuffled = self._people, self._share.copy(), self._first.copy()
        share[~self._had_both] = self._random.permutation(share[~self._had_both])
        shuffled[np.argsort(people, kind="stable")] = self._first[np.argsort(people + self._random.random(len(people)))]
        return np.where(self._had_both[people], shuffled, share[people] == 1)
