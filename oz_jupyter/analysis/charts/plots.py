"""The charts that describe a study. Shape or position repeats whatever colour says."""

import altair as alt
import pandas as pd
from scipy import stats

from oz_jupyter.analysis.charts.drawing import COLOURS, WIDTH, Chart, empty, finished, inline, when_asked
from oz_jupyter.analysis.charts.timeline import LANES
from oz_jupyter.analysis.frames.waits import uninterrupted
from oz_jupyter.analysis.stats.detectability import REPLY_MODES

_MOST_POINTS = 200
_MOST_BARS = 30


def timeline(marks: pd.DataFrame, session: str) -> Chart:
    title = f"Session {session}"
    if marks.empty:
        return empty(title, "Nothing with a time has happened yet.")
    lanes = [lane for lane in LANES if lane in set(marks.lane)]
    whats = [what for lane in lanes for what in marks.what[marks.lane == lane].unique()]
    base = alt.Chart(inline(marks), width=WIDTH, height=alt.Step(17)).encode(
        x=alt.X("start:Q", title="Minutes from the first event").scale(domain=[0, max(marks.end.max(), 1 / 60)]),
        y=alt.Y("what:N", title=None, sort=whats),
        color=alt.Color("lane:N", legend=None).scale(domain=list(LANES), range=COLOURS),
    )
    spans = base.transform_filter("datum.end > datum.start").mark_bar(height=9, opacity=0.55).encode(x2="end:Q")
    rows = alt.Row("lane:N", title=None, sort=lanes).header(labelAngle=0, labelAlign="left", labelFontWeight="bold")
    drawn = (spans + base.mark_tick(thickness=2, size=13, opacity=1)).facet(row=rows, spacing=8)
    return finished(drawn.resolve_scale(y="independent"), title)


def latency(turns: pd.DataFrame) -> Chart:
    title, timed = "Wait for a reply", uninterrupted(turns).dropna(subset="latency_s")
    if timed.empty:
        return empty(title, "No message has been answered yet.")
    by = "condition" if timed.condition.notna().any() else "level"
    waits = timed.assign(group=timed[by].fillna("(none)"))[["group", "latency_s"]]
    boxes = waits.groupby("group").latency_s.describe().rename(columns={"25%": "low", "50%": "mid", "75%": "high"})
    labels = {group: f"{group} (n = {count:,.0f})" for group, count in boxes["count"].items()}
    boxes, waits = (rows.assign(group=rows.group.map(labels)) for rows in (boxes.reset_index(), waits))
    points = waits.sample(frac=1, random_state=0).groupby("group").head(_MOST_POINTS)
    points = points.assign(jitter=[(at * 0.618) % 1 for at in range(len(points))])
    y, colour = alt.Y("group:N", title=by.capitalize()), alt.Color("group:N", legend=None).scale(range=COLOURS)
    dots = alt.Chart(inline(points)).mark_circle(opacity=0.4, size=22)
    box = alt.Chart(inline(boxes)).encode(y=y)
    drawn = alt.layer(
        dots.encode(
            x=alt.X("latency_s:Q", title="Seconds"),
            y=y,
            color=colour,
            yOffset=alt.YOffset("jitter:Q").scale(domain=[-0.2, 1.2]),
        ),
        box.mark_rule(size=3, color="black").encode(x="low:Q", x2="high:Q"),
        box.mark_tick(color="black", thickness=3, size=26).encode(x="mid:Q"),
    ).properties(width=WIDTH, height=56 * len(boxes))
    return finished(drawn, title, f"Median and quartiles of all turns, and up to {_MOST_POINTS} of them as dots")


def automation(turns: pd.DataFrame) -> Chart:
    title = "Who answered, over time"
    answered = turns.dropna(subset="decision").sort_values("answered_at", kind="stable")
    if answered.empty:
        return empty(title, "No message has been answered yet.")
    size, hands = max(-(-len(answered) // _MOST_BARS), min(5, len(answered))), list(dict.fromkeys(REPLY_MODES.values()))
    firsts = [at // size * size for at in range(len(answered))]
    runs = pd.DataFrame({"first": firsts, "hand": answered.decision.map(REPLY_MODES).to_numpy()})
    shares = pd.crosstab(runs["first"], runs.hand, normalize="index").reindex(columns=hands, fill_value=0)
    bars = shares.melt(value_name="share", ignore_index=False)
    bars = bars.assign(top=shares.cumsum(axis=1).melt().value.to_numpy()).reset_index()
    bars = bars.assign(bottom=bars.top - bars.share, last=(bars["first"] + size).clip(upper=len(answered)))
    drawn = alt.Chart(inline(bars), width=WIDTH, height=180).mark_rect(stroke="white", strokeWidth=0.5)
    encoded = drawn.encode(
        x=alt.X("first:Q", title="Replies, in order").scale(nice=False).axis(tickMinStep=1),
        x2="last:Q",
        y=alt.Y("bottom:Q", title="Share of replies").axis(format="%").scale(domain=[0, 1]),
        y2="top:Q",
        color=alt.Color("hand:N", title=None).scale(domain=hands[::-1], range=COLOURS[2::-1]),
    )
    return finished(encoded, title, f"Each bar is {size} replies")


def scores(scored: pd.DataFrame) -> Chart:
    title, given = "Scores", scored.dropna(subset="score")
    if given.empty:
        return empty(title, "No form has been scored yet.")
    when = when_asked(given)
    given = given.assign(condition=given.condition.fillna(given.group).fillna("all") + when)
    people = given.groupby(["scale", "condition", "participant"], as_index=False).score.mean()
    panels = []
    for scale, own in people.groupby("scale"):
        means = own.groupby("condition", as_index=False).score.agg(["mean", "sem", "count"])
        margin = means["sem"] * stats.t.ppf(0.975, means["count"] - 1)
        labels = dict(zip(means.condition, means.condition + " (n = " + means["count"].astype(str) + ")", strict=True))
        means = means.assign(
            low=means["mean"] - margin, high=means["mean"] + margin, condition=means.condition.map(labels)
        )
        y, summary = alt.Y("condition:N", title=None), alt.Chart(inline(means))
        dots = alt.Chart(inline(own.assign(condition=own.condition.map(labels)))).mark_circle(
            opacity=0.45, size=50, yOffset=-9
        )
        colour = alt.Color("condition:N", legend=None).scale(range=COLOURS)
        layers = (
            dots.encode(x=alt.X("score:Q", title=str(scale)).scale(zero=False), y=y, color=colour),
            summary.mark_rule(size=2, color="black", yOffset=5).encode(x="low:Q", x2="high:Q", y=y),
            summary.mark_point(shape="diamond", filled=True, color="black", size=80, yOffset=5, opacity=1).encode(
                x="mean:Q", y=y
            ),
        )
        panels.append(alt.layer(*layers).properties(width=WIDTH, height=40 * len(means)))
    drawn = alt.vconcat(*panels).resolve_scale(color="independent")
    return finished(drawn, title, "Each participant, and the mean with its 95% interval")


def learning(drills: pd.DataFrame) -> Chart:
    title = "Scores by attempt"
    if drills.empty:
        return empty(title, "No drill has been finished yet.")
    base = alt.Chart(inline(drills[["trainee", "drill", "attempt", "score"]]), width=240, height=130)
    x, scale = alt.X("attempt:O", title="Attempt").axis(labelAngle=0), alt.Scale(domain=[0, 1])
    lines = base.mark_line(point=True, opacity=0.3, color=COLOURS[0]).encode(
        x=x, y=alt.Y("score:Q", title="Score", scale=scale).axis(format="%"), detail="trainee:N"
    )
    mean = base.mark_line(color="black", point={"color": "black"}).encode(x=x, y=alt.Y("mean(score):Q", title="Score"))
    return finished(
        (lines + mean).facet(alt.Facet("drill:N", title=None), columns=2), title, "Each trainee, and their mean"
    )
