"""The results table: each measure between each pair of conditions, with the participant as the unit."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from oz_jupyter.analysis.frames.columns.blocks import BLOCKS, scales_of, score_columns
from oz_jupyter.analysis.frames.dataframe import TEXT
from oz_jupyter.analysis.frames.study_frames import Frames
from oz_jupyter.analysis.frames.waits import uninterrupted
from oz_jupyter.analysis.stats.inference import TESTS, Contrast, contrast, holm
from oz_jupyter.analysis.stats.results_table import Comparison
from oz_jupyter.core.errors import OzError, unknown
from oz_jupyter.features.procedure.design.study import StudyDesign, design_of
from oz_jupyter.features.procedure.events import FINISHED
from oz_jupyter.features.procedure.inclusion import ALL_INCLUDED, Include

_SIDES = [f"{what}_{side}" for side in "ab" for what in ("n", "mean", "sd")]
_COLUMNS = ["measure", "condition_a", "condition_b", *_SIDES, *Contrast._fields, "p_corrected", "dropped", "timeouts"]
_WORDS = ("measure", "condition_a", "condition_b", "effect", "test", "dropped", "timeouts")
_REASONS = {"pilot": "a pilot", "withdrawn": "withdrew", "excluded": "excluded"}
_OF_TASKS = ("time_s", "success", "tests_passed")
_OF_ANY_BLOCK = ("tries", "deviations", "limit_s")


def compare(
    frames: Frames, measures: str | Iterable[str], data: pd.DataFrame | None, by: str, test: str, include: Include
) -> pd.DataFrame:
    names = list(measures) if isinstance(measures, Iterable) and not isinstance(measures, str) else [measures]
    if test not in TESTS:
        raise unknown("test", test, TESTS)
    if not names or not all(isinstance(name, str) for name in names):
        raise OzError('Name the columns to compare, as in compare(["time_s", "tlx"]).')
    if data is not None and not isinstance(data, pd.DataFrame):
        raise OzError("data is a DataFrame with the columns participant and condition, and those to compare.")
    with frames._derived.now() as derived:
        design = design_of(derived.study)
    left_out: dict[str, str] = {}
    if data is None:
        sessions, sources = frames.sessions(include=include), _sources(frames, design, names, by, include)
        # A person's reason is that of a sitting which counts, if they have one.
        listed = sessions[sessions.consent.fillna(True) | sessions.left_out.notna()]
        for who, reasons in listed.groupby("participant", sort=False).left_out:
            left_out[str(who)] = "no value" if reasons.isna().any() else _REASONS[reasons.iloc[0]]
    else:
        data = data.reset_index() if "participant" in data.index.names else data
        of_blocks = {"session", "outcome"} <= set(data.columns)
        sources = dict.fromkeys(names, _finished_only(frames, data, names) if of_blocks else uninterrupted(data))
    rows = [row for name, source in sources.items() for row in _rows(name, source, by, test, design, left_out)]
    table = pd.DataFrame(rows, columns=_COLUMNS)
    table["p_corrected"] = holm(table.p.to_numpy(float))
    return Comparison(table.astype(dict.fromkeys(_WORDS, TEXT)))


def _sources(
    frames: Frames, design: StudyDesign, names: list[str], by: str, include: Include
) -> dict[str, pd.DataFrame]:
    """Return each measure's frame: the first of blocks, turns and scores to have both it and the grouping."""
    blocks, scores = _finished_only(frames, frames.blocks(include=include), names), frames.scores(include=include)
    candidates = [blocks, uninterrupted(frames.turns(include=include))]
    # A score of the whole session says nothing of its blocks, so it goes by the participant's group.
    for column, (scale, when) in score_columns(scales_of(design)).items():
        if when != "block" and column in blocks:
            del blocks[column]
            own = scores[(scores.scale == scale) & (scores["when"] == when)]
            candidates.append(own.rename(columns={"score": column}))
    numeric = [name for source in candidates for name in source if is_numeric_dtype(source[name])]
    found = {}
    for name in names:
        having = [candidate for candidate in candidates if name in candidate]
        if not having:
            raise unknown("measure", name, dict.fromkeys(str(key) for key in numeric if key not in ("block", "turn")))
        found[name] = next((candidate for candidate in having if by in candidate), having[0])
    return found


def _finished_only(frames: Frames, blocks: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """Blank the measures of unfinished blocks: somebody who left after a minute did not solve the task in a minute."""
    sessions = frames.sessions(include=ALL_INCLUDED)
    stepped = sessions.session[sessions.step.notna()]  # A session with no steps has no other way to end.
    unfinished = blocks.session.isin(stepped) & ~blocks.outcome.isin(FINISHED)
    measured = {column.name for column in BLOCKS.columns}.intersection(names, blocks.columns).difference(_OF_ANY_BLOCK)
    return blocks.assign(**{name: blocks[name].mask(unfinished) for name in measured})


def _rows(
    name: str, source: pd.DataFrame, by: str, test: str, design: StudyDesign, left_out: Mapping[str, str]
) -> Iterator[tuple[object, ...]]:
    for column in ("participant", by, name):
        if column not in source:
            raise unknown("column", column, map(str, source.columns))
    values = source[name].convert_dtypes() if source[name].dtype == object else source[name]
    if not is_numeric_dtype(values):
        raise OzError(f"The column {name!r} does not hold numbers. Convert it first, for example with pd.to_numeric.")
    if np.isinf(values := values.astype("Float64").astype("float64")).any():
        raise OzError(f"The column {name!r} has an infinite value. Make it NaN to leave it out.")
    who, where = source.participant.astype(TEXT).to_numpy(), source[by].astype(TEXT).to_numpy()
    means = values.groupby([who, where]).mean()
    shares = bool(values.dropna().isin([0, 1]).all())
    anywhere = set(means.index.get_level_values(0))
    procedure, seen = design.procedure, set(means.index.get_level_values(1))
    conditions = [arm for arm in dict.fromkeys([*procedure.within, *procedure.between, *sorted(seen)]) if arm in seen]
    if len(conditions) < 2:
        raise OzError(
            f"{name} has {'only one' if conditions else 'no'} {by} so far, so there is nothing to compare. "
            'To compare something else, name its column, as in by="group" or by="level".'
        )
    for pair in combinations(conditions, 2):
        sides = [means.xs(condition, level=1) for condition in pair]
        both = sides[0].index.intersection(sides[1].index)
        planned = by == "condition" and set(pair) <= set(procedure.within)
        paired = bool(len(both)) and (planned or 2 * len(both) >= min(map(len, sides)))
        everybody = sides[0].index.union(sides[1].index)
        wide = pd.DataFrame({at: side.reindex(everybody) for at, side in enumerate(sides)})
        a, b = ((wide.dropna() if paired else wide.drop(both))[at].dropna() for at in (0, 1))
        dropped = {}
        for person in everybody.difference(a.index.union(b.index)):
            gaps = " or ".join(condition for at, condition in enumerate(pair) if pd.isna(wide.loc[person, at]))
            dropped[person] = f"no value in {gaps}" if paired else "in both" if person in both else "no value"
        dropped |= {person: why for person, why in left_out.items() if person not in anywhere}
        figures = [figure for side in (a, b) for figure in (len(side), side.mean(), side.std())]
        used = pd.Series(who).isin(a.index.union(b.index)).to_numpy() & values.notna().to_numpy()
        yield (
            name,
            *pair,
            *figures,
            *contrast(a.to_numpy(), b.to_numpy(), paired=paired, test=test, shares=shares),
            None,
            "; ".join(f"{person} ({why})" for person, why in dropped.items()) or "nobody",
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
