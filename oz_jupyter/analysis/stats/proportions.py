"""Exact tests of a difference in proportions, with melded intervals.

See Fay, Proschan and Brittain 2015 (Biometrics 71) for two groups, and Fay and Lumbard 2021 (Statistics in Medicine 40)
for pairs.
"""

import numpy as np
from scipy import stats

_TAIL = 0.025
_GRID = (np.arange(1500) + 0.5) / 1500
_MOST_PERMUTATIONS = 2**15


def mcnemar(a: np.ndarray, b: np.ndarray) -> tuple[float, float, float, float]:
    """Return the number of pairs in which only `a` is 1, the exact p, and the 95% interval of the difference."""
    only_a, only_b = int((a > b).sum()), int((a < b).sum())
    differing = only_a + only_b

    def lower(wins: int) -> float:
        lead = 2 * _lower(wins, differing)[:, None] - 1
        share = np.where(lead > 0, _lower(differing, len(a)), _upper(differing, len(a)))
        return float(np.quantile(lead * share, _TAIL))

    p = stats.binomtest(only_a, differing).pvalue if differing else 1.0
    return only_a, float(p), lower(only_a), -lower(only_b)


def fisher(a: np.ndarray, b: np.ndarray) -> tuple[float, float, float, float]:
    """Return the number of ones in `a`, Fisher's exact p, and the 95% interval of the difference."""

    def lower(first: np.ndarray, second: np.ndarray) -> float:
        gaps = np.subtract.outer(_lower(int(first.sum()), len(first)), _upper(int(second.sum()), len(second)))
        return float(np.quantile(gaps, _TAIL))

    p = stats.fisher_exact([[int(sample.sum()), int(len(sample) - sample.sum())] for sample in (a, b)]).pvalue
    return float(a.sum()), float(p), lower(a, b), -lower(b, a)


def permuted(a: np.ndarray, b: np.ndarray, *, paired: bool) -> float:
    """Return p for a difference in people's own rates, from every permutation or a seeded sample of them."""
    found = stats.permutation_test(
        (a, b),
        lambda first, second, axis: np.round(first.mean(axis) - second.mean(axis), 12),  # So that ties stay ties.
        permutation_type="samples" if paired else "independent",
        n_resamples=_MOST_PERMUTATIONS,
        batch=4096,
        rng=np.random.default_rng(0),
    )
    return float(found.pvalue)


def _lower(ones: int, trials: int) -> np.ndarray:
    """Return Clopper and Pearson's lower limit for a proportion, at evenly spaced levels of confidence."""
    return np.asarray(stats.beta.ppf(_GRID, ones, trials - ones + 1)) if ones else np.zeros(len(_GRID))


def _upper(ones: int, trials: int) -> np.ndarray:
    return np.asarray(1 - _lower(trials - ones, trials))
