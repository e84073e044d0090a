"""The dashboard's content: who is where, and the charts so far."""

import pandas as pd

from oz_jupyter.analysis.charts import plots
from oz_jupyter.analysis.display import markup
from oz_jupyter.analysis.frames.study_frames import Frames
from oz_jupyter.analysis.frames.waits import uninterrupted
from oz_jupyter.features.procedure.inclusion import Include

_MOST_ROWS = 12


def overview(frames: Frames, include: Include) -> str:
    """Return the dashboard's HTML."""
    sessions, turns, scores = (read(include=include) for read in (frames.sessions, frames.turns, frames.scores))
    left_out, sessions = sessions.left_out.dropna(), sessions[sessions.left_out.isna()]
    aside = f"<p><small>Left out: {_counts(left_out)}.</small></p>" if len(left_out) else ""
    if sessions.empty:
        return markup.view(f"<p>No sessions yet. This fills in as they start.</p>{aside}")
    drawn = [plots.latency(turns), plots.automation(turns)] if turns.decision.notna().any() else []
    drawn += [plots.scores(scores)] if scores.score.notna().any() else []
    heading = f"<p><b>Sessions: {_counts(sessions.status)}. Turns: {len(turns):,}.</b></p>{aside}"
    return markup.view(f"{heading}{_table(sessions, turns)}{''.join(chart.image() for chart in drawn)}")


def _counts(values: "pd.Series[str]") -> str:
    return ", ".join(f"{count:,} {value}" for value, count in values.value_counts().items())


def _table(sessions: pd.DataFrame, turns: pd.DataFrame) -> str:
    """Open sessions first, and then the latest."""
    shown = sessions[::-1].sort_values("status", key=lambda status: status != "open", kind="stable")[:_MOST_ROWS]
    own = uninterrupted(turns[turns.session.isin(shown.session)]).assign(waiting=lambda rows: rows.status == "open")
    figures = own.groupby("session").agg(
        condition=("condition", "last"),
        turns=("turn", "size"),
        waiting=("waiting", "sum"),
        wait=("latency_s", "median"),
    )
    table = shown[["session", "purpose", "status", "step"]].join(figures, on="session")
    table = table.assign(wait=table.wait.astype(float).round(1), **table[["turns", "waiting"]].fillna(0).astype(int))
    table = table.dropna(axis=1, how="all").rename(columns={"wait": "median wait, s"})
    more = f"<small>and {len(sessions) - len(shown):,} more</small>" if len(sessions) > len(shown) else ""
    return f'<div style="overflow-x: auto">{table.astype(object).fillna("").to_html(index=False, border=0)}</div>{more}'
