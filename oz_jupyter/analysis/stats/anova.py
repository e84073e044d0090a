"""Analysis of variance for any crossing of factors within and between participants, or its counterpart in ranks."""

import math
from collections.abc import Iterable, Iterator
from itertools import product

import numpy as np
import pandas as pd
from scipy import stats

from oz_jupyter.analysis.frames.dataframe import typed
from oz_jupyter.analysis.frames.factor_columns import varied_columns
from oz_jupyter.analysis.stats.ranks import midranks, rounding_error
from oz_jupyter.analysis.stats.results_table import Findings
from oz_jupyter.analysis.stats.samples import Samples, at_limit, names_of, numbers, texts
from oz_jupyter.analysis.stats.variance import Cells, FTest, aligned, f_test
from oz_jupyter.core.columns import ColumnKind
from oz_jupyter.core.errors import OzError, unknown

_TESTS = ("f", "rank")
_MOST_CELLS = 1024
_COLUMNS: dict[str, ColumnKind] = {
    **dict.fromkeys(("measure", "effect"), "text"),
    **dict.fromkeys(FTest._fields, "float"),
    **{"effect_size_is": "text", "test": "text", "n": "int", "assumes": "text", "dropped": "text"},
}
_ASSUMES = {
    "ANOVA": "The residuals are roughly normal{groups}. Sums of squares are type III{sphericity}.",
    "aligned rank transform": "The measure is continuous{groups}. Many ties or a strong skew make p too small.",
    "Friedman": "Each participant's values can be ranked. p is from the chi-squared distribution.",
    "Kruskal-Wallis": "The groups' distributions have the same shape. p is from the chi-squared distribution.",
}


def anova(samples: Samples, measure: str, factors: str | Iterable[str] | None, test: str) -> pd.DataFrame:
    """Return a row for each main effect and interaction."""
    if test not in _TESTS:
        raise unknown("test", test, _TESTS)
    names = factors_for(samples, measure, factors)
    rows = samples.rows(measure, names)
    cells, dropped = _cells(samples, rows, measure, names)
    if np.ptp(cells.values) <= rounding_error(cells.values, cells.values):
        raise OzError(f"Every value of {measure} is {cells.values[0, 0]:g}, so there is nothing to test.")
    name, size, results = _run(cells, test)
    assumes = "The unit is each participant's mean in each cell. " + _ASSUMES[name].format(
        groups=", with the same variance in each group" * bool(cells.between),
        sphericity=", and the degrees of freedom have the Greenhouse-Geisser correction"
        * any(not math.isnan(result.epsilon) for result in results),
    )
    if any(math.isnan(result.p) for result in results):
        assumes += " An effect that is exactly the same for everybody cannot be tested, and has no p."
    notes = (size, name, len(cells.values), assumes + at_limit(rows, measure), dropped)
    table = typed(
        ((measure, ":".join(effect), *result, *notes) for effect, result in zip(cells.effects, results, strict=True)),
        **_COLUMNS,
    )
    return Findings(table)


def factors_for(samples: Samples, measure: str, given: str | Iterable[str] | None) -> list[str]:
    """Return the columns of the factors that were given, or else of the design's."""
    varied = varied_columns(samples.design)
    if given is not None:
        columns = {} if samples.own_data else {factor.name: column for column, factor in varied.items()}
        return [columns.get(name, name) for name in names_of(given, 'factors=["initiative", "explains"]')]
    rows = samples.rows(measure)
    # A score of the whole session has no factor within.
    return [column for column in varied if column in rows and rows[column].notna().any()] or ["condition"]


def _cells(samples: Samples, rows: pd.DataFrame, measure: str, names: list[str]) -> tuple[Cells, str]:
    """Return the values of those who have one in each of their cells, and say who does not."""
    if {measure, "participant"} & set(names):
        raise OzError(f"The factors are what may affect {measure}, so they can be neither it nor participant.")
    keys = pd.DataFrame({name: texts(rows, name) for name in ("participant", *names)})
    placed = keys.assign(**{measure: numbers(rows, measure)}).dropna(subset=list(keys.columns))
    levels = {name: samples.levels(name, placed[name]) for name in names}
    for name in (name for name in names if len(levels[name]) < 2):
        raise OzError(
            f"{measure} has {'only one' if levels[name] else 'no'} {name} so far, so there is nothing to test."
        )
    if math.prod(map(len, levels.values())) > _MOST_CELLS:
        raise OzError(f"These factors cross to over {_MOST_CELLS:,} cells. For a number such as age, use model().")
    within = [name for name in names if _is_within(samples, placed, name)]
    between = [name for name in names if name not in within]
    crossings, groups = (list(product(*(levels[name] for name in own))) for own in (within, between))
    found: dict[str, dict[tuple[str, ...], dict[tuple[str, ...], float]]] = {who: {} for who in placed.participant}
    means = placed.groupby(["participant", *between, *within])[measure].mean().dropna()
    for (who, *key), mean in zip(means.index, means, strict=True):
        found[who].setdefault(tuple(key[: len(between)]), {})[tuple(key[len(between) :])] = mean
    kept, reasons = list[tuple[int, list[float]]](), dict[str, str]()
    for who, own in found.items():
        group, values = next(iter(own.items()), ((), {}))
        if len(own) > 1:
            reasons[who] = f"in more than one {' and '.join(between)}"
        elif gaps := [" and ".join(crossing) for crossing in crossings if crossing not in values]:
            reasons[who] = f"no value in {' or '.join(gaps)}" if values else "no value"
        else:
            kept.append((groups.index(group), [values[crossing] for crossing in crossings]))
    dropped, numbered = samples.dropped(reasons, found), np.array([group for group, _ in kept], int)
    for group, count in zip(groups, np.bincount(numbered, minlength=len(groups)), strict=True):
        if count < 2:
            cell = ", ".join(f"{name} = {level}" for name, level in zip(between, group, strict=True))
            raise OzError(
                f"{'Only one participant' if count else 'Nobody'}{f' with {cell}' * bool(cell)} has {measure}"
                f"{' in every cell' * bool(within)}, and the test needs two. Left out: {dropped}."
            )
    sizes = {name: len(levels[name]) for name in names}
    return Cells(np.array([values for _, values in kept]), numbered, sizes, within), dropped


def _is_within(samples: Samples, placed: pd.DataFrame, name: str) -> bool:
    if not samples.own_data and (factor := varied_columns(samples.design).get(name)):
        return factor.varied == "within"
    return bool((placed.groupby("participant")[name].nunique() > 1).mean() >= 0.5)


def _run(cells: Cells, test: str) -> tuple[str, str, list[FTest]]:
    """Return the names of the test and of its effect size, and its result for each effect."""
    if test == "f":
        return "ANOVA", "partial eta squared", [f_test(cells, effect) for effect in cells.effects]
    if len(cells.sizes) > 1:
        return "aligned rank transform", "partial eta squared", list(_aligned_ranks(cells))
    count, df = len(cells.values), next(iter(cells.sizes.values())) - 1
    if cells.within:
        # SciPy's own refuses two conditions.
        ranks = np.array([_ranked(row, cells) for row in cells.values]) - (df + 2) / 2
        spread = float(np.square(ranks).sum())
        statistic = df * float(np.square(ranks.sum(axis=0)).sum()) / spread if spread else math.nan
        name, size, effect_size = "Friedman", "Kendall's W", statistic / (count * df)
    else:
        ranks = _ranked(cells.values, cells)[:, 0]
        statistic = float(stats.kruskal(*(ranks[cells.groups == group] for group in range(df + 1))).statistic)
        name, size, effect_size = "Kruskal-Wallis", "epsilon squared", statistic / (count - 1)
    return name, size, [FTest(statistic, df, p=float(stats.chi2.sf(statistic, df)), effect_size=effect_size)]


def _aligned_ranks(cells: Cells) -> Iterator[FTest]:
    for effect in cells.effects:
        yield f_test(cells._replace(values=_ranked(aligned(cells, effect), cells)), effect)


def _ranked(values: np.ndarray, cells: Cells) -> np.ndarray:
    return midranks(values.ravel(), rounding_error(cells.values, cells.values)).reshape(values.shape)
