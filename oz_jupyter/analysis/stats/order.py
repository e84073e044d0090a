"""Whether the order of the blocks mattered."""

from collections.abc import Sequence

import pandas as pd

from oz_jupyter.analysis.stats.regression import model
from oz_jupyter.analysis.stats.results_table import Findings
from oz_jupyter.analysis.stats.samples import Samples
from oz_jupyter.core.errors import OzError

_MEANING = (
    "position is the change with each later block. first_condition compares people by the condition that they began "
    "with, which shows what carries over, and has little power. "
)


def order_effects(samples: Samples, names: Sequence[str]) -> pd.DataFrame:
    """Return the terms for position and for the first condition, from a model of each measure."""
    tables = []
    for name in names:
        if not samples.own_data and "position" not in samples.rows(name):
            raise OzError(f"{name} is not measured in each block, so there is no order to check.")
        rows = samples.rows(name, ["condition", "position"]).dropna(subset="position")
        if rows.position.nunique() < 2:
            raise OzError(f"{name} has values at only one position, so there is no order to check.")
        first = rows[rows.position == rows.position.min()].groupby("participant").condition.first()
        rows = rows.assign(first_condition=rows.participant.map(first))
        terms = [term for term in ("condition", "task") if term in rows and rows[term].nunique() > 1]
        terms += ["position", *["first_condition"] * int(rows.groupby("participant").condition.nunique().max() > 1)]
        if "first_condition" in terms and first.nunique() < 2:
            raise OzError("Everybody began with the same condition, so order cannot be told apart from condition.")
        table = model(samples.of(rows), f"`{name}` ~ {' + '.join(terms)}")
        about_order = table[table.term.str.match("position|first_condition")]
        tables.append(about_order.assign(measure=name, assumes=_MEANING + about_order.assumes))
    return Findings(pd.concat(tables, ignore_index=True))
