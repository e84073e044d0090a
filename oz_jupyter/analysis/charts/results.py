"""The charts for a paper: an interaction, the answers to Likert items, time to success, and the flow."""

from functools import reduce
from textwrap import shorten

import altair as alt
import pandas as pd
from scipy import stats

from oz_jupyter.analysis.charts.drawing import COLOURS, WIDTH, Chart, empty, finished, inline, when_asked
from oz_jupyter.analysis.stats.anova import factors_for
from oz_jupyter.analysis.stats.flow import FlowStage
from oz_jupyter.analysis.stats.samples import Samples, numbers, texts
from oz_jupyter.analysis.stats.survival import curve, times
from oz_jupyter.features.procedure.design.study import StudyDesign, arm_name


def interaction(samples: Samples, measure: str) -> Chart:
    """Draw a measure's mean in each cell. The factors go on the axis, in lines, and then in panels."""
    names = factors_for(samples, measure, None)
    rows, title = samples.rows(measure, names), f"{measure} by {' and '.join(names)}"
    keys, blank = [texts(rows, name) for name in names], pd.Series("", rows.index)
    labels = [f"{name} = " + key for name, key in zip(names[2:], keys[2:], strict=True)]
    panel = reduce(lambda first, second: first + ", " + second, labels) if labels else blank
    cells = pd.DataFrame({"x": keys[0], "line": keys[1] if keys[1:] else blank, "panel": panel})
    people = cells.assign(who=rows.participant, value=numbers(rows, measure)).groupby([*cells, "who"]).value.mean()
    means = people.dropna().groupby(["x", "line", "panel"]).agg(["mean", "sem", "count"]).reset_index()
    if means.empty:
        return empty(title, f"Nobody has a value of {measure} yet.")
    margin = means["sem"] * stats.t.ppf(0.975, means["count"] - 1)
    lines = samples.levels(names[1], means.line) if keys[1:] else [""]
    legend = alt.Legend(title=names[1]) if keys[1:] else None
    base = alt.Chart(inline(means.assign(low=means["mean"] - margin, high=means["mean"] + margin))).encode(
        x=alt.X("x:N", title=names[0], sort=samples.levels(names[0], means.x)).axis(labelAngle=0),
        xOffset=alt.XOffset("line:N", sort=lines).scale(paddingOuter=3),
        color=alt.Color("line:N", legend=legend).scale(domain=lines, range=COLOURS),
    )
    y = alt.Y("mean:Q", title=measure).scale(zero=False)
    shape = alt.Shape("line:N", legend=legend).scale(domain=lines)
    drawn = alt.layer(
        base.mark_rule(size=1.5).encode(y=alt.Y("low:Q", title=measure).scale(zero=False), y2="high:Q"),
        base.mark_line().encode(y=y),
        base.mark_point(filled=True, size=90, opacity=1).encode(y=y, shape=shape),
    ).properties(width=280 if labels else 400, height=220)
    panels = drawn.facet(alt.Facet("panel:N", title=None), columns=2) if labels else drawn
    return finished(panels, title, "The mean of the participants' means, with its 95% interval")


def likert(design: StudyDesign, answers: pd.DataFrame) -> Chart:
    """Draw the share of each answer to each Likert item, spreading out from the middle of its scale."""
    title, given = "Answers to Likert items", answers[answers.type == "likert"].dropna(subset="value")
    if given.empty:
        return empty(title, "No Likert item has been answered yet.")
    points = {(form.name, item.name): item.points for form in design.forms.values() for item in form.items}
    when = when_asked(given)
    arms = [arm_name(*arm) or "all" for arm in zip(given.group.fillna(""), given.condition.fillna(""), strict=True)]
    given = given.assign(condition=arms + when)
    panels = []
    for (form, item), own in given.groupby(["form", "item"], sort=False):
        size = max(points.get((str(form), str(item)), 2), int(own.value.max()))
        counts = pd.crosstab(own.condition, own.value.astype(int)).reindex(columns=range(1, size + 1), fill_value=0)
        totals = counts.sum(axis=1)
        shares = counts.div(totals, axis=0).rename(index={name: f"{name} (n = {n})" for name, n in totals.items()})
        middle = shares.iloc[:, : size // 2].sum(axis=1) + shares.iloc[:, size // 2] * (size % 2) / 2
        ends = shares.cumsum(axis=1).sub(middle, axis=0)
        bars = shares.melt(var_name="answer", value_name="share", ignore_index=False).reset_index()
        bars = bars.assign(end=ends.to_numpy().ravel("F")).query("share > 0")
        heading = alt.TitleParams(shorten(own.question.iloc[0], 90), anchor="start", fontSize=12, fontWeight="normal")
        base = alt.Chart(inline(bars.assign(start=bars.end - bars.share))).encode(y=alt.Y("condition:N", title=None))
        colours = alt.Scale(
            domain=[1, (size + 1) / 2, size], range=["#E69F00", "#e8e8e8", "#56B4E9"], interpolate="lab"
        )
        layers = (
            base.mark_bar(stroke="white").encode(
                x=alt.X("start:Q", title=None)
                .scale(domain=[-1, 1])
                .axis(labelExpr="format(abs(datum.value), '.0%')", tickCount=4),
                x2="end:Q",
                color=alt.Color("answer:Q", legend=None, scale=colours),
            ),
            base.transform_filter("datum.share >= 0.04")
            .transform_calculate(at="(datum.start + datum.end) / 2")
            .mark_text(fontSize=10)
            .encode(x="at:Q", text="answer:Q"),
        )
        panels.append(alt.layer(*layers).properties(width=WIDTH, height=20 * len(shares), title=heading))
    drawn = alt.vconcat(*panels).resolve_scale(color="independent")
    return finished(drawn, title, "The share of each answer, as given. Answers below the middle are to the left")


def success(samples: Samples) -> Chart:
    """Draw the share of tasks that were solved by each time, in each condition."""
    title, (blocks, _, _) = "Time to success", times(samples, "condition")
    if blocks.empty:
        return empty(title, "No task has been finished in a condition yet.")
    levels = samples.levels("condition", blocks.level)
    steps = pd.concat(curve(own).assign(level=level) for level, own in blocks.groupby("level"))
    drawn = alt.Chart(inline(steps.assign(minutes=steps.seconds / 60)), width=WIDTH, height=220)
    encoded = drawn.mark_line(interpolate="step-after").encode(
        x=alt.X("minutes:Q", title="Minutes"),
        y=alt.Y("solved:Q", title="Solved").axis(format="%").scale(domain=[0, 1]),
        color=alt.Color("level:N", title=None).scale(domain=levels, range=COLOURS).legend(labelLimit=300),
        strokeDash=alt.StrokeDash("level:N", title=None).scale(domain=levels),
    )
    return finished(encoded, title, "Kaplan and Meier's estimate, with time-outs as censored")


def flow(stages: list[FlowStage]) -> Chart:
    """Draw a box for each stage, and beside the way to the next, those who were lost."""
    boxes, lines, top = [], [], 0
    for stage in stages:
        boxes.append((0, 240, top, top + 30, f"{stage.name}: {stage.people:,}"))
        gap = 16 * len(stage.lost) + 22
        if stage.lost:
            words = "\n".join(f"{why}: {count:,}" for why, count in stage.lost.most_common())
            boxes.append((270, 430, top + 35, top + 25 + gap, words))
            lines.append((120, 270, top + 30 + gap // 2, top + 30 + gap // 2))
        lines += [(120, 120, top + 30, top + 30 + gap)] * (stage is not stages[-1])
        top += 30 + gap
    sides = ["x", "x2", "y", "y2"]
    place = {"x": alt.X("x:Q", scale=None), "x2": "x2:Q", "y": alt.Y("y:Q", scale=None), "y2": "y2:Q"}
    drawn = pd.DataFrame(boxes, columns=[*sides, "words"])
    labels = drawn.assign(x=(drawn.x + drawn.x2) / 2, y=(drawn.y + drawn.y2) / 2 - 8 * drawn.words.str.count("\n"))
    layers = (
        alt.Chart(inline(pd.DataFrame(lines, columns=sides))).mark_rule().encode(**place),
        alt.Chart(inline(drawn)).mark_rect(fill="white", stroke="black").encode(**place),
        alt.Chart(inline(labels))
        .mark_text(fontSize=12, lineBreak="\n", lineHeight=16)
        .encode(x=alt.X("x:Q", scale=None), y=alt.Y("y:Q", scale=None), text="words:N"),
    )
    return finished(alt.layer(*layers).properties(width=432, height=top - 20), "Flow of participants")
