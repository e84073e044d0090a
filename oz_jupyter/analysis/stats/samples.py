"""Finds the rows that a test uses, and says who is missing from them. Every test goes by these rules."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import copy

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from oz_jupyter.analysis.frames.columns.blocks import BLOCKS, scales_of, score_columns
from oz_jupyter.analysis.frames.dataframe import TEXT
from oz_jupyter.analysis.frames.factor_columns import varied_columns
from oz_jupyter.analysis.frames.study_frames import Frames
from oz_jupyter.analysis.frames.waits import uninterrupted
from oz_jupyter.core.errors import OzError, unknown
from oz_jupyter.core.report import counted
from oz_jupyter.features.procedure.events import FINISHED
from oz_jupyter.features.procedure.inclusion import ALL_INCLUDED, Include

_REASONS = {"pilot": "a pilot", "withdrawn": "withdrew", "excluded": "excluded"}
_OF_ANY_BLOCK = ("tries", "deviations", "limit_s")


class Samples:
    """The data for some measures: the study's own frames, or the researcher's `data`."""

    def __init__(self, frames: Frames, names: Sequence[str], data: pd.DataFrame | None, include: Include) -> None:
        if data is not None and not isinstance(data, pd.DataFrame):
            raise OzError("data is a DataFrame with the columns participant and condition, and those to test.")
        self.design = frames._design()
        self.own_data = data is not None
        self.left_out: dict[str, str] = {}
        """Why each person who came would be missing from the rows."""
        if data is None:
            sessions, self._tables = frames.sessions(include=include), _tables(frames, names, include)
            # A person's reason is that of a sitting which counts, if they have one.
            listed = sessions[sessions.consent.fillna(True) | sessions.left_out.notna()]
            for who, reasons in listed.groupby("participant", sort=False).left_out:
                self.left_out[str(who)] = "no value" if reasons.isna().any() else _REASONS[reasons.iloc[0]]
        else:
            data = data.reset_index(drop="participant" not in data.index.names or "participant" in data)
            of_blocks = {"session", "outcome"} <= set(data.columns)
            self._tables = [_finished_only(frames, data, names) if of_blocks else uninterrupted(data)]

    def rows(self, measure: str, by: Collection[str] = ()) -> pd.DataFrame:
        """Return a measure's frame: the first of blocks, turns and scores to have both it and those columns."""
        having = [table for table in self._tables if measure in table or self.own_data]
        if not having:
            numeric = (str(name) for table in self._tables for name in table if is_numeric_dtype(table[name]))
            raise unknown("measure", measure, dict.fromkeys(name for name in numeric if name not in ("block", "turn")))
        found = next((table for table in having if set(by) <= set(table.columns)), having[0])
        for column in ("participant", *by, measure):
            if column not in found:
                raise unknown("column", column, map(str, found.columns))
        return found

    def of(self, rows: pd.DataFrame) -> "Samples":
        """Return the same samples with only this frame."""
        narrowed = copy(self)
        narrowed._tables = [rows]
        return narrowed

    def levels(self, column: str, values: "pd.Series[str]") -> list[str]:
        """Return the values that a column has, in the design's order."""
        procedure, factor, seen = self.design.procedure, varied_columns(self.design).get(column), set(values.dropna())
        planned = (*(factor.levels if factor else ()), *procedure.within, *procedure.between)
        return [level for level in dict.fromkeys([*planned, *sorted(seen)]) if level in seen]

    def dropped(self, reasons: Mapping[str, str], present: Iterable[str]) -> str:
        """Say who a test left out: those with `reasons`, and those who came but are not `present` in its rows."""
        seen = set(present)
        absent = {person: why for person, why in self.left_out.items() if person not in seen}
        return "; ".join(f"{person} ({why})" for person, why in {**reasons, **absent}.items()) or "nobody"


def numbers(rows: pd.DataFrame, name: str) -> "pd.Series[float]":
    """Return a column as floats, or refuse it."""
    values = rows[name].convert_dtypes() if rows[name].dtype == object else rows[name]
    if not is_numeric_dtype(values):
        raise OzError(f"The column {name!r} does not hold numbers. Convert it first, for example with pd.to_numeric.")
    if np.isinf(values := values.astype("Float64").astype("float64")).any():
        raise OzError(f"The column {name!r} has an infinite value. Make it NaN to leave it out.")
    return values


def texts(rows: pd.DataFrame, name: str) -> "pd.Series[str]":
    """Return a column as text."""
    return rows[name].astype(TEXT)


def at_limit(rows: pd.DataFrame, measure: str) -> str:
    """Return a sentence on the blocks whose time was cut off, if that is the measure and there are any."""
    if measure != "time_s" or "timed_out" not in rows or not (count := rows.timed_out[rows.time_s.notna()].sum()):
        return ""
    return f" {counted(count, 'block')} timed out and counted at the limit. time_to_success() allows for that."


def names_of(given: str | Iterable[str], example: str) -> list[str]:
    """Return one name, or several, as a list."""
    names = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not names or not all(isinstance(name, str) for name in names):
        raise OzError(f"Name the columns, as in {example}.")
    return list(dict.fromkeys(names))


def _tables(frames: Frames, names: Sequence[str], include: Include) -> list[pd.DataFrame]:
    blocks, scores = _finished_only(frames, frames.blocks(include=include), names), frames.scores(include=include)
    turns, scales = uninterrupted(frames.turns(include=include)), score_columns(scales_of(frames._design()))
    # What is known of a turn's block can be a term in a model of turns.
    terms = [name for name in ("position", *scales) if name in blocks and name not in (*names, *turns.columns)]
    of_blocks = blocks.drop_duplicates(["session", "block"], keep="last")[["session", "block", *terms]]
    tables = [blocks, turns.merge(of_blocks, "left", ["session", "block"])]
    # A score of the whole session says nothing of its blocks, so it is tested by the participant's group.
    for column, (scale, when) in scales.items():
        if when != "block" and column in blocks and column in names:
            del blocks[column]
            own = scores[(scores.scale == scale) & (scores["when"] == when)]
            tables.append(own.rename(columns={"score": column}))
    return tables


def _finished_only(frames: Frames, blocks: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """Blank the measures of unfinished blocks: somebody who left after a minute did not solve the task in a minute."""
    sessions = frames.sessions(include=ALL_INCLUDED)
    stepped = sessions.session[sessions.step.notna()]  # A session with no steps has no other way to end.
    unfinished = blocks.session.isin(stepped) & ~blocks.outcome.isin(FINISHED)
    measured = {column.name for column in BLOCKS.columns}.intersection(names, blocks.columns).difference(_OF_ANY_BLOCK)
    return blocks.assign(**{name: blocks[name].mask(unfinished) for name in measured})
