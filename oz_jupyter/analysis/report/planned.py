"""The tests that a design implies, for the report."""

import html
from collections.abc import Callable, Iterator

import pandas as pd

from oz_jupyter.analysis.charts import results
from oz_jupyter.analysis.display.markup import rendered
from oz_jupyter.analysis.frames.columns.blocks import scales_of, score_columns
from oz_jupyter.analysis.frames.factor_columns import varied_columns
from oz_jupyter.analysis.frames.study_frames import Frames
from oz_jupyter.analysis.report.apa import apa
from oz_jupyter.analysis.report.report_data import ReportData
from oz_jupyter.analysis.stats.anova import anova, factors_for
from oz_jupyter.analysis.stats.consistency import consistency
from oz_jupyter.analysis.stats.measures import finished
from oz_jupyter.analysis.stats.order import order_effects
from oz_jupyter.analysis.stats.regression import model
from oz_jupyter.analysis.stats.samples import Samples
from oz_jupyter.analysis.stats.survival import time_to_success
from oz_jupyter.core.errors import OzError
from oz_jupyter.features.procedure.inclusion import Include

_NOTE = '<p class="aside">No correction covers these tests together: report those that you planned.</p>'


def outcomes(data: ReportData) -> list[str]:
    """Return the measures that a report tests."""
    names = ("success", "time_s", *score_columns(scales_of(data.design)))
    found = [name for name in names if name in data.blocks and data.blocks[name].notna().any()]
    return found + ["latency_s"] * bool(data.turns.latency_s.notna().any())


def planned(frames: Frames, data: ReportData, include: Include) -> Iterator[str]:
    """Yield the sections in HTML. Two conditions need no more than `compare`, so they get no ANOVA."""
    names, factors = outcomes(data), list(varied_columns(data.design).values())
    samples, done = Samples(frames, names, None, include), finished(data.blocks)
    if names and (len(factors) > 1 or any(len(factor.levels) > 2 for factor in factors)):
        yield f"<h2>Effects of the design</h2>{_NOTE}"
        for name in names:
            yield from (f"<h3>{html.escape(name)}</h3>", _written(_effects, samples, name))
            yield results.interaction(samples, name).image()
    if factors and done.timed_out.any():
        yield from ("<h2>Time to success</h2>", results.success(samples).image())
        for column in varied_columns(data.design):
            yield _written(time_to_success, samples, column)
    if done.position.nunique() > 1:
        yield f"<h2>Order effects</h2>{_NOTE}"
        for name in names:
            if "position" in samples.rows(name):
                yield from (f"<h3>{html.escape(name)}</h3>", _written(order_effects, samples, [name]))
    if data.answers.value[data.answers.type == "likert"].notna().any():
        yield from ("<h2>Likert items</h2>", results.likert(data.design, data.answers).image())
    if len(alphas := consistency(samples, data.answers)):
        yield f'<h2>Consistency of the scales</h2><div class="table" tabindex="0">{rendered(apa(alphas))}</div>'


def _effects(samples: Samples, name: str) -> pd.DataFrame:
    if name != "success":
        return anova(samples, name, None, "f")
    # With no interaction, since a small study nearly always has a cell in which everybody succeeded.
    return model(samples, f"success ~ {' + '.join(factors_for(samples, name, None))}")


def _written(test: Callable[..., pd.DataFrame], *arguments: object) -> str:
    try:
        return f'<div class="table" tabindex="0">{rendered(apa(test(*arguments)))}</div>'
    except OzError as error:
        return f'<p class="aside">Not tested. {html.escape(str(error))}</p>'
