"""Factors, whose levels are crossed to make the conditions."""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import combinations, product

from pydantic import JsonValue

from oz_jupyter.core.errors import OzError, at, unknown

SettingsTable = dict[str, JsonValue]
FactorTables = Mapping[str, Mapping[str, SettingsTable]]
_MOST_CROSSINGS = 64


def levels_in(condition: str | None) -> dict[str, str]:
    """Return each factor's level in a condition. Its name holds them, as in "initiative=proactive+explains=yes"."""
    pairs = (part.partition("=") for part in (condition or "").split("+"))
    return {factor: level for factor, _, level in pairs if level}


def crossed(factors: FactorTables, names: Sequence[str]) -> dict[str, SettingsTable]:
    """Return a condition for each crossing of these factors."""
    conditions = {}
    for levels in product(*(factors[name] for name in names)):
        pairs = list(zip(names, levels, strict=True))
        name = "+".join(f"{factor}={level}" for factor, level in pairs)
        conditions[name] = joined([factors[factor][level] for factor, level in pairs])
        if len(conditions) > _MOST_CROSSINGS:
            raise OzError(f"These factors cross to more than {_MOST_CROSSINGS} conditions, which is the limit.")
    return conditions


def joined(tables: Sequence[SettingsTable]) -> SettingsTable:
    """Return the settings of several levels together. Their personas follow one another."""
    personas = [persona for table in tables if isinstance(persona := table.get("persona"), str) and persona]
    merged = {key: value for table in tables for key, value in table.items()}
    return merged | ({"persona": "\n\n".join(personas)} if personas else {})


def check_factors(factors: FactorTables, conditions: Collection[str]) -> None:
    """Refuse factors that cannot be crossed, or whose names cannot be columns."""
    for name, levels in factors.items():
        with at("factors", name):
            if not name.isidentifier():
                raise OzError("A factor's name becomes a column, so write it in letters, digits and underscores.")
            if name in conditions:
                raise OzError(f"There is a condition {name!r} too. Rename one of them.")
            if len(levels) < 2:
                raise OzError('A factor needs two or more levels, such as yes = {persona = "Explain."} and no = {}.')
            for level in (level for level in levels if not re.fullmatch(r"[^+=\s]([^+=]*[^+=\s])?", level)):
                raise OzError(f"The level {level!r} needs a name with no + or = in it, and no space at either end.")
    keys = {name: {key for level in levels.values() for key in level} - {"persona"} for name, levels in factors.items()}
    for first, second in combinations(factors, 2):
        for key in sorted(keys[first] & keys[second]):
            with at("factors", second):
                raise OzError(
                    f"The factors {first} and {second} both set {key}, so one would cancel the other. Keep it in one, "
                    "or write each crossing as a condition."
                )


def expanded(factors: FactorTables, conditions: Collection[str], names: Sequence[str]) -> dict[str, SettingsTable]:
    """Return the conditions for a list of factors under `[design]`, or none if it lists conditions."""
    if not any(name in factors for name in names):
        for name in (name for name in names if factors and name not in conditions):
            raise unknown("factor or condition", name, [*factors, *conditions])
        return {}
    for name in names:
        if name in conditions:
            raise OzError(f"{name!r} is a condition, and this list has factors too. List only one of the two kinds.")
        if name not in factors:
            raise unknown("factor", name, factors)
        if names.count(name) > 1:
            raise OzError(f"The factor {name!r} is named twice. Name it once.")
    return crossed(factors, names)
