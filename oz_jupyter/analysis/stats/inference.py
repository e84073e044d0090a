"""Chooses and runs the test that compares two samples."""

import math
import warnings
from typing import NamedTuple

import numpy as np
from scipy import stats

from oz_jupyter.analysis.stats import proportions, ranks

TESTS = ("t", "rank")
_NAMES = {
    "t": ("Welch's t", "paired t"),
    "rank": ("Mann-Whitney U", "Wilcoxon signed-rank"),
    "binary": ("Fisher's exact", "exact McNemar"),
    "shares": ("permutation", "paired permutation"),
}
"""Of each method, when it is not paired and when it is."""


class Contrast(NamedTuple):
    """The difference between two samples, with its interval, effect size and test."""

    difference: float = math.nan
    ci_low: float = math.nan
    ci_high: float = math.nan
    effect_size: float = math.nan
    effect: str = ""
    test: str = ""
    statistic: float = math.nan
    df: float = math.nan
    p: float = math.nan


def contrast(a: np.ndarray, b: np.ndarray, *, paired: bool, test: str, shares: bool) -> Contrast:
    """Compare two samples. The difference is `a` less `b`. With `shares`, each value is a mean of zeros and ones."""
    binary = shares and bool(np.isin([*a, *b], (0, 1)).all())
    method = "binary" if binary else "shares" if shares and test == "t" else test
    result = Contrast(effect="Cohen's h" if binary else "dz" if paired else "Hedges' g", test=_NAMES[method][paired])
    if len(a) and len(b):
        result = result._replace(difference=float(a.mean() - b.mean()))
    if min(len(a), len(b)) < 2:
        return result
    if binary:
        statistic, p, low, high = (proportions.mcnemar if paired else proportions.fisher)(a, b)
        h = 2 * (math.asin(math.sqrt(a.mean())) - math.asin(math.sqrt(b.mean())))
        return result._replace(ci_low=low, ci_high=high, effect_size=h, statistic=statistic, p=p)
    result = _with_t_test(result, a, b, paired=paired)
    if shares:
        low, high = np.clip([result.ci_low, result.ci_high], -1, 1)
        result = result._replace(ci_low=low, ci_high=high)
    if method == "shares":
        return result._replace(statistic=result.difference, df=math.nan, p=proportions.permuted(a, b, paired=paired))
    if method == "rank":
        statistic, p = (ranks.signed_rank if paired else ranks.rank_sum)(a, b)
        return result._replace(statistic=statistic, df=math.nan, p=p)
    return result


def _with_t_test(result: Contrast, a: np.ndarray, b: np.ndarray, *, paired: bool) -> Contrast:
    if paired:
        spread = float((a - b).std(ddof=1))
    else:
        df = len(a) + len(b) - 2
        pooled = math.sqrt(((len(a) - 1) * a.var(ddof=1) + (len(b) - 1) * b.var(ddof=1)) / df)
        spread = pooled / (1 - 3 / (4 * df - 1))
    if spread <= ranks.rounding_error(a, b):
        return result
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Of one sample that hardly varies.
        t = stats.ttest_rel(a, b) if paired else stats.ttest_ind(a, b, equal_var=False)
    low, high = t.confidence_interval()
    result = result._replace(ci_low=low, ci_high=high, effect_size=result.difference / spread)
    return result._replace(statistic=t.statistic, df=float(t.df), p=t.pvalue)


def holm(p: np.ndarray) -> np.ndarray:
    """Return the p values with Holm's correction, over those that are not NaN."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    corrected = np.full(len(p), math.nan)
    corrected[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)), 1)
    return corrected
