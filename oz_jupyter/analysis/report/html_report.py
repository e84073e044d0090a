"""The report: one HTML file that needs nothing else, and the method section beside it."""

import html
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd

from oz_jupyter.analysis.charts import plots, results
from oz_jupyter.analysis.display.markup import rendered
from oz_jupyter.analysis.frames.export import output_file
from oz_jupyter.analysis.frames.factor_columns import varied_columns
from oz_jupyter.analysis.frames.study_frames import Frames
from oz_jupyter.analysis.report.method import method
from oz_jupyter.analysis.report.planned import outcomes, planned
from oz_jupyter.analysis.report.report_data import ReportData, gather
from oz_jupyter.analysis.stats.compare import compare
from oz_jupyter.analysis.stats.flow import flow
from oz_jupyter.analysis.stats.measures import finished, measures
from oz_jupyter.analysis.stats.readiness import readiness
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.version import VERSION
from oz_jupyter.features.procedure.inclusion import Include
from oz_jupyter.files.home import digest

_STYLE = """
body { font: 16px/1.55 system-ui, sans-serif; color: #1b1b1b; background: white }
main { max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
h1, h2, h3 { line-height: 1.2; margin-top: 2.2rem }
p { max-width: 46rem; overflow-wrap: anywhere } img { max-width: 100% }
.table { overflow-x: auto } table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .6rem; border-bottom: 1px solid #ddd; text-align: left; vertical-align: top }
.method strong { background: #fff3c4; font-weight: normal } .aside { color: #555 }
"""
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_MARK = "<!-- Written by oz-jupyter, digest {}. Once you edit this file, no later report overwrites it. -->\n"


@dataclass(frozen=True)
class ReportFiles:
    """The paths of the two files that `study.report` wrote."""

    html: Path
    method: Path

    def _repr_markdown_(self) -> str:
        where = f"Wrote `{self.html.name}` and `{self.method.name}`."
        return f"{where}\n\n{self.method.read_text(encoding='utf-8')}"


def report(frames: Frames, path: Path, include: Include) -> ReportFiles:
    data, name = gather(frames, include), frames._follower.source.folder.name
    draft = method(data)
    body = "\n".join([*_results(frames, data, include), f'<div class="method">{rendered(draft)}</div>'])
    made = f"Made by oz-jupyter {VERSION} on {datetime.now(UTC):%Y-%m-%d}. It has ids, and none of the conversations."
    page = (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}"><title>{html.escape(name)}</title>'
        f"<style>{_STYLE}</style><main><h1>{html.escape(name)}</h1>"
        f'<p class="aside">{made} {data.caveat}</p>{body}</main></html>'
    )
    written = ReportFiles(path, _free(path.with_name(f"{path.stem}-method.md")))
    for target, text in ((written.html, page), (written.method, _marked(draft))):
        with output_file(target) as partial:
            partial.write_text(text, encoding="utf-8", newline="\n")
    return written


def _results(frames: Frames, data: ReportData, include: Include) -> Iterator[str]:
    people = data.everybody.groupby(["purpose", "status", "excluded"]).size().reset_index(name="sessions")
    yield from _section("Sessions", people)
    if data.everybody.step.notna().any():
        yield results.flow(flow(frames, include)).image()
    done = finished(data.blocks)
    for by in ("position", "task"):
        yield from _section(
            f"Finished blocks by {by}", pd.crosstab(done.condition, done[by]).reset_index().rename_axis(columns=None)
        )
    if data.turns.latency_s.notna().any():
        yield from ("<h2>Waiting</h2>", plots.latency(data.turns).image())
    if data.turns.decision.notna().any():
        yield from ("<h2>Automation</h2>", plots.automation(data.turns).image())
    if data.scores.score.notna().any():
        yield from ("<h2>Scores</h2>", plots.scores(data.scores).image())
    yield from _section(
        "Measures",
        _side_by_side(measures(data.turns, data.drafts, data.blocks, "condition")),
        "Each value is followed by its n.",
    )
    yield from _comparisons(frames, data, include)
    yield from planned(frames, data, include)
    yield from _section(
        "Do replies give their writer away?", data.detectability, "For auc and accuracy, 0.5 is chance."
    )
    yield from _section(
        "Readiness for automation", readiness(data.turns, data.drafts, 0.8), "Against a lower bound of 0.8."
    )
    yield from _section("Agreement of coders", data.agreement)


def _comparisons(frames: Frames, data: ReportData, include: Include) -> Iterator[str]:
    procedure, names = data.design.procedure, outcomes(data)
    factors = {"Comparisons": "condition"} | (
        {"Between groups": "group"} if procedure.within and procedure.between else {}
    )
    if data.design.factors:  # Every pair of crossings would be a long table that answers no question.
        factors = {f"Comparisons of {column}": column for column in varied_columns(data.design)}
    for title, by in factors.items():
        possible = []
        for name in names:
            with suppress(OzError):  # It has a value in only one condition.
                compare(frames, name, None, by, "t", include)
                possible.append(name)
        if possible:
            note = "Of each participant's mean. Holm's correction is over this table: report the tests you planned."
            rest = ", ".join(name for name in names if name not in possible)
            note += f" With values in only one {by}, or none, these are not compared: {html.escape(rest)}." * bool(rest)
            table = compare(frames, possible, None, by, "t", include)
            if table[["n_a", "n_b"]].min(axis=1).max() < 2:
                yield f'<h2>{title}</h2><p class="aside">These need at least two participants in each {by}.</p>'
            else:
                yield from _section(title, _compact(table), note)


def _compact(table: pd.DataFrame) -> pd.DataFrame:
    def cells(pattern: str) -> list[str]:
        return [
            pattern.format(**{str(key): _figure(value) for key, value in row.items()})
            for row in table.to_dict("records")
        ]

    patterns = {
        "measure": "{measure}",
        "a: mean (SD)": "{condition_a}: {mean_a} ({sd_a}), n = {n_a}",
        "b: mean (SD)": "{condition_b}: {mean_b} ({sd_b}), n = {n_b}",
        "a less b (95% CI)": "{difference} ({ci_low} to {ci_high})",
        "effect": "{effect} = {effect_size}",
        **{name: f"{{{name}}}" for name in ("test", "p", "p_corrected", "dropped", "timeouts")},
    }
    return pd.DataFrame({name: cells(pattern) for name, pattern in patterns.items()})


def _side_by_side(table: pd.DataFrame) -> pd.DataFrame:
    cells = table.assign(
        condition=table.condition.fillna("all"),
        cell=[f"{_figure(value)} ({n:,})" for value, n in zip(table.value, table.n, strict=True)],
    )
    rows = cells.drop_duplicates("measure").set_index("measure").denominator.rename("n counts")
    wide = cells.pivot(index="measure", columns="condition", values="cell").reindex(rows.index)
    return pd.concat([wide, rows], axis=1).rename_axis(columns=None).reset_index(allow_duplicates=True)


def _section(title: str, table: pd.DataFrame, note: str = "") -> Iterator[str]:
    if len(table):
        cells = table.astype(object).where(table.notna(), "").map(_figure).to_html(index=False, border=0)
        yield f'<h2>{title}</h2><p class="aside">{note}</p><div class="table" tabindex="0">{cells}</div>'


def _figure(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    if pd.isna(value):
        return "n/a"
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _marked(draft: str) -> str:
    return _MARK.format(digest(draft)) + draft


def _free(path: Path) -> Path:
    """Return a path that is free or holds an unedited draft, so that a new report overwrites nobody's edits."""
    for candidate in (path, *(path.with_stem(f"{path.stem}-{number}") for number in range(2, 1000))):
        try:
            text = candidate.read_text(encoding="utf-8", errors="replace")
        except OSError:
            break
        if text == _marked(text.partition("\n")[2]):
            break
    return candidate
