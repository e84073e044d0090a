"""What a feature needs to write its sentences for the method section and the ethics statement."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Literal, Protocol

from oz_jupyter.core.settings.design import Design

if TYPE_CHECKING:
    import pandas as pd

ResultTopic = Literal[
    "participants", "design", "design as run", "sources", "planned errors", "accidental errors", "training",
    "performance", "self-report", "deception", "incidents", "reliability",
]  # fmt: skip
"""The places in the method section for what happened, in their order."""
SetupTopic = Literal[
    "delivery", "wizards' freedom", "steps", "manipulations", "activity", "answers", "other records", "sent",
    "sites visited", "leaving",
]  # fmt: skip
"""The places for how a study is set up, in their order: two in the method section, and the rest in the statement."""


class Results(Protocol):
    """The part of `analysis.report.report_data.ReportData` that features write about."""

    everybody: "pd.DataFrame"
    sessions: "pd.DataFrame"
    turns: "pd.DataFrame"
    drafts: "pd.DataFrame"
    blocks: "pd.DataFrame"
    answers: "pd.DataFrame"
    agreement: "pd.DataFrame"
    drills: "pd.DataFrame"
    enrolled: int
    visits: int
    declines: int
    pilots: int
    minutes: list[float]
    tags: Counter[str]
    deviations: Sequence[str]

    @property
    def design(self) -> Design: ...


def gap(what: str) -> str:
    """Return a gap for the researcher to fill."""
    return f"**[To add: {what}.]**"


def counted(count: int, one: str, several: str | None = None) -> str:
    """Return a count with its noun, as in "2 turns"."""
    return f"{count:,} {one if count == 1 else several or f'{one}s'}"


def were(count: int, noun: str) -> str:
    """Return a count with its noun and verb, as in "2 turns were"."""
    return counted(count, f"{noun} was", f"{noun}s were")


def with_counts(values: Iterable[object]) -> str:
    """Return each value with its count after it, as in "auto (2)"."""
    return tally(values, "{1} ({0})")


def span(low: float, high: float) -> str:
    """Return a range, as in "2 to 5"."""
    return f"{low:g}" if low == high else f"{low:g} to {high:g}"


def quartiles(values: Iterable[float], digits: int = 1) -> str:
    """Return the median and the quartiles, in words."""
    from numpy import nanquantile

    low, middle, high = (f"{value:,.{digits}f}" for value in nanquantile(list(values), (0.25, 0.5, 0.75)))
    return f"a median of {middle} (quartiles {low} to {high})"


def tally(values: Iterable[object], form: str = "{0} {1}") -> str:
    """Return each value with its count, the commonest first, as in "2 auto"."""
    return ", ".join(form.format(f"{count:,}", escaped(name)) for name, count in Counter(values).most_common())


def name_list(names: Iterable[object], most: int = 12) -> str:
    """Return the first few different names, as Markdown."""
    listed = [escaped(name) for name in dict.fromkeys(names)]
    return ", ".join(listed[:most]) + (f" and {len(listed) - most} more" if len(listed) > most else "")


def escaped(text: object) -> str:
    """Return a name so that it stays text in Markdown."""
    return re.sub(r"[\\`*\[\]<>&|$~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(str(text).split()))


def distinct(names: Iterable[str]) -> str:
    """Return all the different names, as they are."""
    return ", ".join(dict.fromkeys(names))
