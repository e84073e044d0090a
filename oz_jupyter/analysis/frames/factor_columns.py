"""Gives a frame a column for each of the design's factors."""

from collections.abc import Mapping

import pandas as pd

from oz_jupyter.analysis.frames.columns.blocks import scales_of, score_columns
from oz_jupyter.analysis.frames.dataframe import TEXT
from oz_jupyter.analysis.frames.tables import TABLES
from oz_jupyter.features.procedure.design.factors import levels_in
from oz_jupyter.features.procedure.design.study import Factor, StudyDesign, factors_of


def factor_columns(design: StudyDesign) -> dict[str, Factor]:
    """Return each factor under `[factors]` by its column. If any frame has that name already, "_factor" follows it."""
    if not design.factors:
        return {}
    taken = {*(column.name for table in TABLES for column in table.columns), *score_columns(scales_of(design))}
    written = (factor for factor in factors_of(design) if factor.name in dict(design.factors))
    return {f"{factor.name}_factor" if factor.name in taken else factor.name: factor for factor in written}


def varied_columns(design: StudyDesign) -> dict[str, Factor]:
    """Return all that a design varies by its column, which for a plain list of conditions is `condition` or `group`."""
    plain = {factor.name: factor for factor in factors_of(design) if factor.name not in dict(design.factors)}
    return factor_columns(design) | plain


def in_frame(design: StudyDesign, columns: list[str]) -> dict[str, Factor]:
    """Return the factors that a frame with these columns has. One with a row for each session has those between."""
    having = {"within": {"condition"}, "between": {"condition", "group"}}
    return {name: factor for name, factor in factor_columns(design).items() if having[factor.varied] & set(columns)}


def add_factors(frame: pd.DataFrame, design: StudyDesign, groups: Mapping[str, str | None]) -> None:
    """Insert the columns after `condition`. `groups` has each session's."""
    for name, factor in reversed(in_frame(design, list(frame.columns)).items()):
        if factor.varied == "within":
            named = frame.condition
        else:
            named = frame.group if "group" in frame else frame.session.map(groups)
        levels = {condition: levels_in(condition).get(factor.name) for condition in named.dropna().unique()}
        place = list(frame.columns).index("condition" if "condition" in frame else "group") + 1
        frame.insert(place, name, named.map(levels).astype(TEXT))
