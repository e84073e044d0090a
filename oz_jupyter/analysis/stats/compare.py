"""The results table: each measure between each pair of conditions, with the participant as the unit."""

from collections.abc import Iterable, Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from oz_jupyter.analysis.frames.dataframe import TEXT
from oz_jupyter.analysis.frames.factor_columns import varied_columns
from oz_jupyter.analysis.frames.study_frames import Frames
from oz_jupyter.analysis.stats.inference import TESTS, Contrast, contrast, holm
from oz_jupyter.analysis.stats.results_table import Comparison
from oz_jupyter.analysis.stats.samples import Samples, names_of, numbers, texts
from oz_jupyter.core.errors import OzError, unknown
from oz_jupyter.features.procedure.inclusion import Include

_SIDES = [f"{what}_{side}" for side in "ab" for what in ("n", "mean", "sd")]
_COLUMNS = ["measure", "condition_a", "condition_b", *_SIDES, *Contrast._fields, "p_corrected", "dropped", "timeouts"]
_WORDS = ("measure", "condition_a", "condition_b", "effect", "test", "dropped", "timeouts")
_OF_TASKS = ("time_s", "success", "tests_passed")


def compare(
    frames: Frames, measures: str | Iterable[str], data: pd.DataFrame | None, by: str, test: str, include: Include
) -> pd.DataFrame:
    if test not in TESTS:
        raise unknown("test", test, TESTS)
    names = names_of(measures, 'compare(["time_s", "tlx"])')
    samples = Samples(frames, names, data, include)
    table = pd.DataFrame([row for name in names for row in _rows(name, samples, by, test)], columns=_COLUMNS)
    table["p_corrected"] = holm(table.p.to_numpy(float))
    return Comparison(table.astype(dict.fromkeys(_WORDS, TEXT)))


def _rows(name: str, samples: Samples, by: str, test: str) -> Iterator[tuple[object, ...]]:
    source = samples.rows(name, [by])
    values, who, where = numbers(source, name), texts(source, "participant").to_numpy(), texts(source, by).to_numpy()
    means = values.groupby([who, where]).mean()
    shares = bool(values.dropna().isin([0, 1]).all())
    anywhere = set(means.index.get_level_values(0))
    conditions = samples.levels(by, means.index.get_level_values(1).to_series())
    factor = varied_columns(samples.design).get(by)
    within = (
        factor.levels if factor and factor.varied == "within" else samples.design.procedure.within * (by == "condition")
    )
    if len(conditions) < 2:
        raise OzError(
            f"{name} has {'only one' if conditions else 'no'} {by} so far, so there is nothing to compare. "
            'To compare something else, name its column, as in by="group" or by="level".'
        )
    for pair in combinations(conditions, 2):
        sides = [means.xs(condition, level=1) for condition in pair]
        both = sides[0].index.intersection(sides[1].index)
        planned = set(pair) <= set(within)
        paired = bool(len(both)) and (planned or 2 * len(both) >= min(map(len, sides)))
        everybody = sides[0].index.union(sides[1].index)
        wide = pd.DataFrame({at: side.reindex(everybody) for at, side in enumerate(sides)})
        a, b = ((wide.dropna() if paired else wide.drop(both))[at].dropna() for at in (0, 1))
        dropped = {}
        for person in everybody.difference(a.index.union(b.index)):
            gaps = " or ".join(condition for at, condition in enumerate(pair) if pd.isna(wide.loc[person, at]))
            dropped[person] = f"no value in {gaps}" if paired else "in both" if person in both else "no value"
        figures = [figure for side in (a, b) for figure in (len(side), side.mean(), side.std())]
        used = pd.Series(who).isin(a.index.union(b.index)).to_numpy() & values.notna().to_numpy()
        yield (
            name,
            *pair,
            *figures,
            *contrast(a.to_numpy(), b.to_numpy(), paired=paired, test=test, shares=shares),
            None,
            samples.dropped(dropped, anywhere),
            _timeouts(name, source, where, used, pair),
        )


def _timeouts(name: str, source: pd.DataFrame, where: np.ndarray, used: np.ndarray, pair: tuple[str, str]) -> str:
    """Say how many blocks timed out in each condition, and how many of those the comparison could not use."""
    if "timed_out" not in source:
        return "not known" if name in _OF_TASKS else "do not apply"
    timed_out = source.timed_out.fillna(False).to_numpy(bool)
    sides = [timed_out & pd.Series(where).eq(condition).to_numpy() for condition in pair]
    total, unused = (int(((sides[0] | sides[1]) & among).sum()) for among in (True, ~used))
    if not total:
        return "none"
    how = (
        "counted at the limit, so the true times are longer"
        if name == "time_s"
        else "counted as they stood at the limit"
    )
    if unused:
        lack = "left out for lack of a value"
        how = f"all {lack}" if unused == total else f"{unused} {lack}, and the rest {how}"
    return f"{sides[0].sum()} in {pair[0]} and {sides[1].sum()} in {pair[1]}, {how}"
