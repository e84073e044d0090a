"""Cronbach's alpha: how well the items of a scale go together."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy import stats

from oz_jupyter.analysis.frames.dataframe import typed
from oz_jupyter.analysis.stats.results_table import Findings
from oz_jupyter.analysis.stats.samples import Samples
from oz_jupyter.core.columns import ColumnKind
from oz_jupyter.core.errors import OzError
from oz_jupyter.features.procedure.forms.definition import Scale

_ASSUMES = (
    "The items measure one thing, equally well. Reversed items are turned round first. Somebody who answered more than "
    "once counts by their mean. The interval is Feldt's. Alpha needs three participants, and scores that vary."
)


def cronbach_alpha(people_by_items: Sequence[Sequence[float | None]] | pd.DataFrame) -> float:
    """Return Cronbach's alpha. Anybody who skipped an item is left out.

    Args:
        people_by_items: A row of answers for each person, with any reversed item already turned round.

    Example:
        assert oz.analysis.cronbach_alpha([[1, 1], [3, 3], [4, 4]]) == 1
    """
    try:
        answers = pd.DataFrame(people_by_items).astype("Float64").dropna().to_numpy(float)
    except (TypeError, ValueError):
        raise OzError("cronbach_alpha takes a row of numbers for each person, such as [[4, 5], [2, 1]].") from None
    count, items = answers.shape
    if items < 2:
        raise OzError("Cronbach's alpha needs two or more items in each row.")
    if count < 3 or (total := answers.sum(axis=1).var(ddof=1)) <= 1e-20 * np.square(answers).sum():
        return math.nan
    return float(items / (items - 1) * (1 - answers.var(axis=0, ddof=1).sum() / total))


def consistency(samples: Samples, answers: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each scale of several items, in each condition and at each time that it was asked."""
    rows = [
        row
        for form in samples.design.forms.values()
        for scale in form.scales
        if len(scale.items) > 1
        for row in _rows(samples, scale, answers[(answers.form == form.name) & answers["item"].isin(scale.items)])
    ]
    figures: dict[str, ColumnKind] = {
        "n_items": "int",
        "n": "int",
        "alpha": "float",
        "ci_low": "float",
        "ci_high": "float",
    }
    return Findings(typed(rows, scale="text", when="text", condition="text", **figures, assumes="text", dropped="text"))


def _rows(samples: Samples, scale: Scale, answers: pd.DataFrame) -> Iterator[tuple[object, ...]]:
    reverse, items = scale.items[1::2] if scale.by == "sus" else scale.reverse, len(scale.items)
    turned = answers.assign(value=answers.value.where(~answers["item"].isin(reverse), -answers.value)).fillna(
        {"block": -1}
    )
    for (when, condition), own in turned.groupby(["when", "condition"], dropna=False):
        forms = own.pivot(index=["participant", "session", "day", "block"], columns="item", values="value")
        people = forms.reindex(columns=list(scale.items)).dropna().groupby("participant").mean()
        alpha, count = cronbach_alpha(people), len(people)
        low, high = 1 - (1 - alpha) * stats.f.ppf([0.975, 0.025], count - 1, (count - 1) * (items - 1))
        skipped = dict.fromkeys(own.participant[~own.participant.isin(people.index)], "skipped an item")
        dropped = samples.dropped(skipped, answers.participant)
        yield scale.name, when, condition, items, count, alpha, low, high, _ASSUMES, dropped
