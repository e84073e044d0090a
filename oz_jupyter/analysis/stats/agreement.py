"""Agreement between coders: Cohen's kappa and Krippendorff's alpha."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable
from itertools import combinations

import numpy as np
import pandas as pd

from oz_jupyter.analysis.frames.dataframe import typed
from oz_jupyter.core.errors import OzError, unknown

_LEVELS = ("nominal", "ordinal", "interval", "ratio")


def cohen_kappa(a: Iterable[object], b: Iterable[object]) -> float:
    """Return Cohen's kappa for two coders. It is NaN if they share no unit, or both used only one label.

    Args:
        a: The first coder's label for each unit, with None where they skipped one.
        b: The second coder's labels, in the same order. A unit that either coder skipped is left out.

    Example:
        oz.analysis.cohen_kappa(["yes", "no", "yes"], ["yes", "no", "no"])
    """
    first, second = _labels(a), _labels(b)
    if len(first) != len(second):
        raise OzError(f"The coders have {len(first)} and {len(second)} labels. Put None where one skipped a unit.")
    pairs = [pair for pair in zip(first, second, strict=True) if None not in pair]
    totals, size = [Counter(labels) for labels in zip(*pairs, strict=True)], len(pairs)
    chance = sum(count * totals[1][label] for label, count in totals[0].items()) if pairs else 0
    return (size * sum(x == y for x, y in pairs) - chance) / (size**2 - chance) if chance < size**2 else math.nan


def krippendorff_alpha(coders_by_units: Iterable[Iterable[object]] | pd.DataFrame, level: str = "nominal") -> float:
    """Return Krippendorff's alpha for any number of coders. It is NaN if nothing varies.

    Args:
        coders_by_units: A row for each coder and a column for each unit, with None or NaN where a coder skipped one.
        level: The labels' level of measurement: "nominal", "ordinal", "interval" or "ratio".

    Example:
        oz.analysis.krippendorff_alpha([[1, 2, 3], [1, 2, None], [1, 3, 3]], "ordinal")
    """
    if level not in _LEVELS:
        raise unknown("level", level, _LEVELS)
    given = coders_by_units.to_numpy(object) if isinstance(coders_by_units, pd.DataFrame) else coders_by_units
    if not isinstance(given, Iterable):
        raise OzError("Alpha takes a list of labels for each coder.")
    coders = [_labels(labels) for labels in given]
    if len({len(labels) for labels in coders}) > 1:
        raise OzError("Each coder needs a label or None for every unit, so the rows must be equally long.")
    units = [Counter(label for label in unit if label is not None) for unit in zip(*coders, strict=True)]
    units = [unit for unit in units if unit.total() > 1]
    values = list(dict.fromkeys(label for unit in units for label in unit))
    if len(values) < 2:
        return math.nan
    counts = np.array([[unit[value] for value in values] for unit in units], float)
    totals = counts.sum(axis=0)
    distance = _distances(values, totals, level)
    observed = (((counts @ distance) * counts).sum(axis=1) / (counts.sum(axis=1) - 1)).sum()
    return float(1 - observed * (totals.sum() - 1) / (totals @ distance @ totals))


def agreement(labels: pd.DataFrame, level: str) -> pd.DataFrame:
    rows: list[tuple[object, ...]] = []
    for scheme, own in labels.groupby("scheme", sort=False):
        wide = own.fillna({"turn": 0, "utterance": 0}).pivot(
            index=["session", "turn", "utterance"], columns="coder", values="label"
        )
        for pair in combinations(wide.columns, 2):
            both = wide[list(pair)].dropna()
            a, b = (both[coder] for coder in pair)
            rows.append((scheme, " and ".join(pair), len(both), (a == b).mean(), "Cohen's kappa", cohen_kappa(a, b)))
        shared = wide[wide.count(axis=1) > 1]
        same = (shared.nunique(axis=1) == 1).mean()
        alpha = krippendorff_alpha(shared.T, level)
        rows.append((scheme, "all", len(shared), same, f"Krippendorff's alpha, {level}", alpha))
    return typed(rows, scheme="text", coders="text", turns="int", agreed="float", statistic="text", value="float")


def _labels(given: object) -> list[Hashable]:
    labels = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else None
    if labels is None or not all(isinstance(label, Hashable) for label in labels):
        raise OzError("Give each coder's labels as a list of words or numbers.")
    return [None if pd.isna(label) is True else label for label in labels]


def _distances(values: list[Hashable], totals: np.ndarray, level: str) -> np.ndarray:
    if level == "nominal":
        return 1 - np.eye(len(values))
    try:
        numbers = np.array(values, float)
    except ValueError:
        raise OzError(f'The level "{level}" needs labels that are numbers. For words, use "nominal".') from None
    if level == "ordinal":  # The distance between two ranks is that between their midpoints in the ordered data.
        order = np.argsort(numbers)
        numbers[order] = np.cumsum(totals[order]) - totals[order] / 2
    gaps = np.subtract.outer(numbers, numbers)
    if level != "ratio":
        return np.asarray(gaps**2)
    if (numbers < 0).any():
        raise OzError('The level "ratio" needs labels of 0 or more.')
    return np.asarray(np.divide(gaps, np.add.outer(numbers, numbers), out=np.zeros_like(gaps), where=gaps != 0) ** 2)
