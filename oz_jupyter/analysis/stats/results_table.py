"""The tables that the tests return: DataFrames that a notebook shows in a few readable columns."""

import math
from html import escape
from typing import Any

import pandas as pd


class Comparison(pd.DataFrame):
    """The DataFrame that `compare` returns. Anything made from it is a plain DataFrame, with the plain display."""

    def _repr_html_(self) -> str:
        try:
            rows = self.to_dict("records")
            table = pd.DataFrame([_summary(row) for row in rows])
            notes = [note for row in rows for note in _notes(row)]
        except (KeyError, TypeError, ValueError):  # It was changed in place.
            return str(pd.DataFrame(self).to_html())
        notes.append("<code>pd.DataFrame(table)</code> shows every column in full.")
        return f"{table.to_html(index=False)}<p><small>{'<br>'.join(notes)}</small></p>"


class Findings(pd.DataFrame):
    """A test's DataFrame. A notebook shows what it assumed and who it left out once, under the table."""

    def _repr_html_(self) -> str:
        table = pd.DataFrame(self).drop(columns=["assumes", "dropped"], errors="ignore")
        formats = {name: _p for name in ("p", "p_corrected") if name in table}
        shown = table.to_html(index=False, float_format=_number, formatters=formats, na_rep="")  # type: ignore[arg-type]
        return f"{shown}<p><small>{'<br>'.join(map(escape, caveats(self)))}</small></p>"


def caveats(table: pd.DataFrame) -> list[str]:
    """Return what a test assumed and who it left out, each said once."""
    left_out = (f"Left out: {words}." for words in table.get("dropped", ()) if words != "nobody")
    return list(dict.fromkeys([*table.get("assumes", ()), *left_out]))


def _summary(row: dict[Any, Any]) -> dict[str, str]:
    def side(name: str) -> str:
        figures = f"{_number(row[f'mean_{name}'])} ({_number(row[f'sd_{name}'])})"
        return f"{row[f'condition_{name}']}: {figures}, n = {row[f'n_{name}']}"

    return {
        "measure": row["measure"],
        "p": _p(row["p"]),
        "p corrected": _p(row["p_corrected"]),
        "a less b [95% CI]": f"{_number(row['difference'])} [{_number(row['ci_low'])}, {_number(row['ci_high'])}]",
        "a: mean (SD)": side("a"),
        "b: mean (SD)": side("b"),
        "effect": f"{row['effect']} = {_number(row['effect_size'])}",
        "test": row["test"],
    }


def _notes(row: dict[Any, Any]) -> list[str]:
    about = f"{row['measure']}, {row['condition_a']} and {row['condition_b']}"
    said = {"Left out": row["dropped"], "Time-outs": row["timeouts"]}
    quiet = ("nobody", "none", "do not apply")
    return [escape(f"{about}. {what}: {words}.") for what, words in said.items() if words not in quiet]


def _number(value: float) -> str:
    return "n/a" if math.isnan(value) else f"{value:,.0f}" if abs(value) >= 999.5 else f"{value:.3g}"


def _p(value: float) -> str:
    return "n/a" if math.isnan(value) else "< .001" if value < 0.001 else f"{value:.3f}".removeprefix("0")
