"""F tests of a crossed design, from each participant's value in each of their cells.

statsmodels has no mixed ANOVA and no correction for sphericity, so this is the multivariate form that R's afex uses.
"""

import math
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy import linalg, stats


class Cells(NamedTuple):
    """A value for each participant in each crossing of the factors within."""

    values: np.ndarray
    """A row for each participant. The last factor varies fastest along it."""
    groups: np.ndarray
    """Each participant's crossing of the factors between, numbered in the same way."""
    sizes: dict[str, int]
    """How many levels each factor has."""
    within: Sequence[str]

    @property
    def between(self) -> list[str]:
        return [name for name in self.sizes if name not in self.within]

    @property
    def effects(self) -> Iterator[tuple[str, ...]]:
        """The main effects, and then the interactions."""
        return (effect for size in range(len(self.sizes)) for effect in combinations(self.sizes, size + 1))


class FTest(NamedTuple):
    """The test of one effect."""

    statistic: float = math.nan
    df1: float = math.nan
    df2: float = math.nan
    p: float = math.nan
    effect_size: float = math.nan
    epsilon: float = math.nan


def f_test(cells: Cells, effect: Sequence[str]) -> FTest:
    """Test an effect with type III sums of squares and Greenhouse and Geisser's correction."""
    scores = cells.values @ _contrasts(cells, cells.within, effect).T
    counts, between = np.bincount(cells.groups), _contrasts(cells, cells.between, effect)
    means = _group_means(scores, cells.groups)
    estimate, residuals = between @ means, scores - means[cells.groups]
    explained = float(np.trace(estimate.T @ np.linalg.solve(between / counts @ between.T, estimate)))
    products, size = residuals.T @ residuals, scores.shape[1]
    error, df1, df2 = float(np.trace(products)), len(between) * size, (len(scores) - len(counts)) * size
    if error <= 1e-20 * float(np.square(cells.values).sum()):
        return FTest(df1=df1, df2=df2)
    epsilon, statistic = error**2 / (size * float(np.square(products).sum())), explained / df1 / (error / df2)
    if size == 1:
        epsilon = 1
    p = float(stats.f.sf(statistic, epsilon * df1, epsilon * df2))
    shown = epsilon if size > 1 else math.nan
    return FTest(statistic, epsilon * df1, epsilon * df2, p, explained / (explained + error), shown)


def aligned(cells: Cells, effect: Sequence[str]) -> np.ndarray:
    """Return the values with every effect but this one taken out, as the aligned rank transform does."""
    means = _group_means(cells.values, cells.groups)
    between, within = (_contrasts(cells, names, effect) for names in (cells.between, cells.within))
    estimate = between.T @ between @ means @ within.T @ within
    return np.asarray(cells.values + (estimate - means)[cells.groups])


def _group_means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return np.array([values[groups == group].mean(axis=0) for group in range(groups.max() + 1)])


def _contrasts(cells: Cells, factors: Sequence[str], effect: Sequence[str]) -> np.ndarray:
    """Return orthonormal rows, which contrast the factors of the effect and average over the others."""
    parts = (
        linalg.helmert(cells.sizes[name], full=True)[slice(1, None) if name in effect else slice(1)] for name in factors
    )
    return reduce(np.kron, parts, np.ones((1, 1)))
