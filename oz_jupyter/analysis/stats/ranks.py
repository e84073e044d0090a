"""Rank tests that are exact with ties. SciPy's exact method assumes none, and rating scales are full of them."""

import math

import numpy as np
from scipy import stats

_MOST_EXACT = 100
"""With more ranks than this, p comes from the normal approximation, corrected for ties and continuity."""


def rounding_error(a: np.ndarray, b: np.ndarray) -> float:
    """Return how far apart two results of arithmetic on these values may be and still be the same number."""
    return 1e-12 * float(max(np.abs(a).max(), np.abs(b).max()))


def signed_rank(a: np.ndarray, b: np.ndarray) -> tuple[float, float]:
    """Return Wilcoxon's statistic and its two-sided p. Pairs that do not differ are dropped."""
    error = rounding_error(a, b)
    differences = (a - b)[np.abs(a - b) > error]
    if not len(differences):
        return math.nan, math.nan
    ranks = midranks(np.abs(differences), error)
    statistic = float(min(ranks[differences > 0].sum(), ranks[differences < 0].sum()))
    if len(ranks) > _MOST_EXACT:
        return statistic, float(
            stats.wilcoxon(np.sign(differences) * ranks, correction=True, method="asymptotic").pvalue
        )
    return statistic, _two_sided(_subsets(ranks, len(ranks)).sum(axis=0), statistic)


def rank_sum(a: np.ndarray, b: np.ndarray) -> tuple[float, float]:
    """Return Mann and Whitney's U for `a`, and its two-sided p."""
    ranks, size = midranks(np.concatenate([a, b]), rounding_error(a, b)), len(a)
    total = float(ranks[:size].sum())
    statistic = total - size * (size + 1) / 2
    if len(ranks) > _MOST_EXACT:
        return statistic, float(stats.mannwhitneyu(ranks[:size], ranks[size:], method="asymptotic").pvalue)
    return statistic, _two_sided(_subsets(ranks, size)[size], total)


def midranks(values: np.ndarray, error: float) -> np.ndarray:
    """Return midranks, in which values that differ only by rounding error are tied."""
    order, tied = np.argsort(values), np.zeros(len(values))
    tied[order[1:]] = np.cumsum(np.diff(values[order]) > error)
    return np.asarray(stats.rankdata(tied))


def _subsets(ranks: np.ndarray, most: int) -> np.ndarray:
    """Count the subsets of `ranks` by size and by twice their sum, which is whole even with midranks."""
    ways = np.zeros((most + 1, round(2 * ranks.sum()) + 1))
    ways[0, 0] = 1
    for step in np.rint(2 * ranks).astype(int):
        ways[1:, step:] += ways[:-1, :-step].copy()
    return ways


def _two_sided(ways: np.ndarray, observed: float) -> float:
    at = round(2 * observed)
    return float(min(2 * min(ways[: at + 1].sum(), ways[at:].sum()) / ways.sum(), 1))
