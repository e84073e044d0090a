"""Writes a test's result as sentences and a table in APA style."""

import math
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import pandas as pd

from oz_jupyter.analysis.report.statement import Markdown
from oz_jupyter.analysis.stats.results_table import caveats
from oz_jupyter.core.errors import OzError, unknown
from oz_jupyter.core.report import escaped

Row = dict[Any, Any]
_SIGNIFICANT = 0.05
_IN_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_IN_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"}
_IN_LATEX |= {sign: f"\\{sign}" for sign in "&%$#_{}"}
# Each symbol in Markdown and in LaTeX. Any other is a letter in italics.
_SYMBOLS = {
    "partial eta squared": ("η²ₚ", r"$\eta^2_p$"),
    "epsilon squared": ("ε²", r"$\varepsilon^2$"),
    "Kendall's W": ("Kendall's *W*", "Kendall's $W$"),
    "Hedges' g": ("*g*", "$g$"),
    "Cohen's h": ("*h*", "$h$"),
    "dz": ("*d*z", "$d_z$"),
    "chi2": ("χ²", r"$\chi^2$"),
    "alpha": ("α", r"$\alpha$"),
    "×": ("×", r"$\times$"),
    "<": ("<", "$<$"),
    "-": ("−", "$-$"),
}
_STATISTICS = {"Friedman": "chi2", "Kruskal-Wallis": "H", "Mann-Whitney U": "U", "Wilcoxon signed-rank": "T"}


class _Style(NamedTuple):
    latex: bool

    def text(self, words: object) -> str:
        return (
            "".join(_IN_LATEX.get(sign, sign) for sign in " ".join(str(words).split()))
            if self.latex
            else escaped(words)
        )

    def symbol(self, name: str) -> str:
        return _SYMBOLS.get(name, (f"*{name}*", rf"\textit{{{name}}}"))[self.latex]

    def number(self, value: float, *, bounded: bool = False) -> str:
        """A figure that cannot pass 1 has no zero in front."""
        if pd.isna(value):
            return "n/a"
        small = 0 < abs(value) < 0.005 and not bounded and abs(value) > 1e-9
        digits = f"{abs(value):,.{1 - math.floor(math.log10(abs(value))) if small else 2}f}"
        return self.symbol("-") * (value < 0 and bool(digits.strip("0."))) + digits.removeprefix("0" * bounded)

    def p(self, value: float, *, named: bool = True) -> str:
        figure = "n/a" if pd.isna(value) else f"{max(value, 0.001):.3f}".removeprefix("0")
        sign = f"{self.symbol('<')} " if value < 0.001 else "= " * named
        return f"{self.symbol('p')} " * named + sign + figure

    def interval(self, low: float, high: float, *, bounded: bool = False) -> str:
        return f"[{self.number(low, bounded=bounded)}, {self.number(high, bounded=bounded)}]"

    def test(self, name: str, statistic: float, *dfs: float) -> str:
        listed = ", ".join(_df(df) for df in dfs if not pd.isna(df))
        return f"{self.symbol(name)}{f'({listed})' * bool(listed)} = {self.number(statistic)}"


class _Line(NamedTuple):
    sentence: str
    cells: dict[str, str]


def apa(table: pd.DataFrame, format: str = "markdown") -> Markdown | str:
    """Return sentences and a table for a paper, in APA style. "Significant" means that p is under .05.

    Args:
        table: What a test such as `anova`, `model` or `compare` returned, or some of its rows.
        format: "markdown", or "latex", whose table needs the package booktabs.

    Example:
        oz.analysis.apa(study.compare("latency_s"), "latex")
    """
    if format not in ("markdown", "latex"):
        raise unknown("format", format, ("markdown", "latex"))
    style = _Style(format == "latex")
    write = next(
        (write for column, write in _KINDS.items() if isinstance(table, pd.DataFrame) and column in table), None
    )
    if write is None or table.empty:
        raise OzError('apa takes the table of a test, with at least one row, as in apa(study.anova("time_s")).')
    try:
        lines = [write(row, style) for row in table.to_dict("records")]
    except KeyError as error:
        raise OzError(f"The table has lost its column {error}. Give apa all the columns of the test.") from None
    notes = [*_counts(table, style), *map(style.text, caveats(table))]
    parts = [" ".join(filter(None, (line.sentence for line in lines))), "\n".join(_table(lines, style))]
    text = "\n\n".join([*parts, *[f"{style.symbol('Note')}. {' '.join(notes)}"] * bool(notes)]) + "\n"
    return text if style.latex else Markdown(text)


def _effect(row: Row, style: _Style) -> _Line:
    names, symbol = row["effect"].split(":"), _STATISTICS.get(row["test"], "F")
    name, size = f" {style.symbol('×')} ".join(map(style.text, names)), style.symbol(row["effect_size_is"])
    what = f"The {name} interaction" if len(names) > 1 else f"The effect of {name}"
    size_figure = style.number(row["effect_size"], bounded=True)
    figures = (
        f"{style.test(symbol, row['statistic'], row['df1'], row['df2'])}, {style.p(row['p'])}, {size} = {size_figure}"
    )
    cells = {
        "Measure": style.text(row["measure"]),
        "Effect": name,
        style.symbol(symbol): style.number(row["statistic"]),
    }
    cells[style.symbol("df")] = ", ".join(_df(row[df]) for df in ("df1", "df2") if not pd.isna(row[df]))
    cells |= {style.symbol("p"): style.p(row["p"], named=False), size: size_figure}
    return _Line(_verdict(f"{what} on {style.text(row['measure'])}", row["p"], figures), cells)


def _term(row: Row, style: _Style) -> _Line:
    name = f" {style.symbol('×')} ".join(map(style.text, re.sub(r"\[T\.(.*?)\]", r" (\1)", row["term"]).split(":")))
    odds = row["test"] == "logistic regression"
    estimate, low, high = (math.exp(row[key]) if odds else row[key] for key in ("estimate", "ci_low", "ci_high"))
    symbol, interval = style.symbol("OR" if odds else "b"), style.interval(low, high)
    figures = f"{symbol} = {style.number(estimate)}, {style.text('95% CI')} {interval}, "
    figures += f"{style.test('t', row['statistic'], row['df'])}, {style.p(row['p'])}"
    cells = {"Measure": style.text(row["measure"]), "Term": name, symbol: style.number(estimate)}
    cells |= {style.text("95% CI"): interval, style.symbol("t"): style.number(row["statistic"])}
    cells |= {style.symbol("df"): _df(row["df"]), style.symbol("p"): style.p(row["p"], named=False)}
    sentence = _verdict(f"The effect of {name} on {style.text(row['measure'])}", row["p"], figures)
    return _Line("" if row["term"] == "Intercept" else sentence, cells)


def _difference(row: Row, style: _Style) -> _Line:
    means = [f"{style.number(row[f'mean_{side}'])} ({style.number(row[f'sd_{side}'])})" for side in "ab"]
    sides = [
        f"{style.symbol('M')} = {style.number(row[f'mean_{side}'])}, {style.symbol('SD')} = "
        f"{style.number(row[f'sd_{side}'])}, {style.symbol('n')} = {row[f'n_{side}']}"
        for side in "ab"
    ]
    symbol = "t" if row["test"].endswith(" t") else _STATISTICS.get(row["test"])
    test = style.text(row["test"]) + (f", {style.test(symbol, row['statistic'], row['df'])}" if symbol else "")
    size = f"{style.symbol(row['effect'])} = {style.number(row['effect_size'])}"
    cells = {f"{style.symbol('M')} ({style.symbol('SD')})": " and ".join(means)}
    cells |= {
        "Difference": style.number(row["difference"]),
        style.text("95% CI"): style.interval(row["ci_low"], row["ci_high"]),
    }
    return _pair(row, style, sides, f"{test}, {size}", cells | {"Effect size": size})


def _time(row: Row, style: _Style) -> _Line:
    medians = ["not reached" if math.isnan(s) else f"{s:,.0f} s" for s in (row["median_s_a"], row["median_s_b"])]
    solved = [f"{row[f'solved_{side}']} of {row[f'n_{side}']}" for side in "ab"]
    sides = [f"{count} solved, median {median}" for count, median in zip(solved, medians, strict=True)]
    ratio, interval = style.number(row["hazard_ratio"]), style.interval(row["ci_low"], row["ci_high"])
    figures = f"log-rank {style.test('chi2', row['statistic'], 1)}"
    if not pd.isna(row["hazard_ratio"]):
        figures += f", hazard ratio = {ratio}, {style.text('95% CI')} {interval}"
    cells = {"Solved": " and ".join(solved), "Median": " and ".join(medians), "Hazard ratio": ratio}
    return _pair(row, style, sides, figures, cells | {style.text("95% CI"): interval})


def _pair(row: Row, style: _Style, sides: list[str], figures: str, cells: dict[str, str]) -> _Line:
    """Return the line of a test between two conditions. Its verdict goes by the corrected p."""
    a, b, measure = (style.text(row[key]) for key in ("condition_a", "condition_b", "measure"))
    corrected = f" ({style.p(row['p_corrected'])} with Holm's correction)" * (row["p_corrected"] > row["p"])
    what = f"The difference in {measure} between {a} ({sides[0]}) and {b} ({sides[1]})"
    cells = {
        "Measure": measure,
        "Conditions": f"{a} and {b}",
        **cells,
        style.symbol("p"): style.p(row["p"], named=False),
    }
    cells[f"Holm's {style.symbol('p')}"] = style.p(row["p_corrected"], named=False)
    return _Line(_verdict(what, row["p_corrected"], f"{figures}, {style.p(row['p'])}{corrected}"), cells)


def _alpha(row: Row, style: _Style) -> _Line:
    scale, alpha = style.text(row["scale"]), style.number(row["alpha"], bounded=True)
    places: list[str] = [] if pd.isna(row["condition"]) else [f"in {style.text(row['condition'])}"]
    when = f"after each {row['when']}" if row["when"] in ("block", "day") else f"{row['when']} the blocks"
    where = ", ".join(places + [when] * (row["when"] != "block")) or when
    interval = style.interval(row["ci_low"], row["ci_high"], bounded=True)
    cells = {"Scale": scale, "Asked": where, "Items": str(row["n_items"]), style.symbol("n"): str(row["n"])}
    sentence = (
        f"For {scale} {where}, Cronbach's {style.symbol('alpha')} was {alpha}, {style.text('95% CI')} {interval}."
    )
    return _Line(
        sentence * (not pd.isna(row["alpha"])), cells | {style.symbol("alpha"): alpha, style.text("95% CI"): interval}
    )


def _verdict(what: str, p: float, figures: str) -> str:
    if pd.isna(p):
        return f"{what} could not be tested."
    return f"{what} was {'significant' if p < _SIGNIFICANT else 'not significant'}, {figures}."


def _counts(table: pd.DataFrame, style: _Style) -> Iterator[str]:
    if {"test", "n"} <= set(table.columns):
        for test, count in dict.fromkeys(zip(table.test, table.n, strict=True)):
            yield f"{style.text(test[0].upper() + test[1:])}, {style.symbol('N')} = {count}."
    for words in dict.fromkeys(table.get("timeouts", ())):
        yield from () if words in ("none", "do not apply", "not known") else [style.text(f"Time-outs: {words}.")]


def _table(lines: list[_Line], style: _Style) -> Iterator[str]:
    heads = list(dict.fromkeys(head for line in lines for head in line.cells))
    rows = [[line.cells.get(head, "") for head in heads] for line in lines]
    sides = "ll" + "r" * (len(heads) - 2)
    if style.latex:
        head, *body = (" & ".join(row) + r" \\" for row in (heads, *rows))
        yield from (
            rf"\begin{{tabular}}{{{sides}}}",
            r"\toprule",
            head,
            r"\midrule",
            *body,
            r"\bottomrule",
            r"\end{tabular}",
        )
    else:
        rule = ["---:" if side == "r" else "---" for side in sides]
        yield from (f"| {' | '.join(row)} |" for row in (heads, rule, *rows))


def _df(value: float) -> str:
    return f"{value:.2f}".removesuffix(".00")


_KINDS: dict[str, Callable[[Row, _Style], _Line]] = {
    "df1": _effect,
    "term": _term,
    "hazard_ratio": _time,
    "difference": _difference,
    "alpha": _alpha,
}
"""The writer for each kind of table, by a column that only it has."""
