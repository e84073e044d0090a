"""A study's summary figures, each with what it is out of."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import pandas as pd

from oz_jupyter.analysis.frames.dataframe import TEXT, typed
from oz_jupyter.analysis.frames.waits import uninterrupted
from oz_jupyter.core.errors import unknown
from oz_jupyter.features.procedure.events import FINISHED

GROUPINGS = ("condition", "group", "task", "participant", "session", "block")
_WAITS = ("queue_s", "generation_s", "permission_s", "review_s", "added_s")
JUDGED = ("approved", "edited", "replaced", "unopposed")
_JUDGED = "replies whose draft an operator judged or could have vetoed"


class Measure(NamedTuple):
    """One row of `measures()`."""

    measure: str
    value: object
    numerator: object
    n: object
    denominator: str


def finished(blocks: pd.DataFrame) -> pd.DataFrame:
    """Return the blocks whose time and success mean something: not skipped, and not cut short by the session's end."""
    return blocks[blocks.outcome.isin(FINISHED)]


def edit_distances(turns: pd.DataFrame, drafts: pd.DataFrame) -> "pd.Series[float]":
    edited = turns[turns.decision == "edited"][["session", "turn"]]
    return drafts[drafts.sent].merge(edited).edit_distance.dropna().astype("float64")


def sent_back(turns: pd.DataFrame, drafts: pd.DataFrame) -> "pd.Series[bool]":
    """Return, for each turn, whether a draft of it was rejected."""
    rejected = pd.MultiIndex.from_frame(drafts[drafts.status == "rejected"][["session", "turn"]])
    return pd.Series(pd.MultiIndex.from_frame(turns[["session", "turn"]]).isin(rejected), turns.index, bool)


def measures(
    turns: pd.DataFrame, drafts: pd.DataFrame, blocks: pd.DataFrame, by: str | None, factors: Iterable[str] = ()
) -> pd.DataFrame:
    if by not in (groupings := (*GROUPINGS, *factors)) and by is not None:
        raise unknown("grouping", by, groupings)
    turns = uninterrupted(turns)
    drafts = drafts.merge(turns[["session", "turn", "group"]])
    frames = [frame.assign(key=frame[by].astype(TEXT).fillna("") if by else "") for frame in (turns, drafts, blocks)]
    parts = [dict(list(frame.groupby("key", sort=False))) for frame in frames]
    rows = [
        (key or None, *measure)
        for key in sorted(
            {key for part in parts for key in part}, key=lambda key: (by == "block" and len(str(key)), key)
        )
        for measure in _of(*(own.get(key, whole[:0]) for own, whole in zip(parts, frames, strict=True)))
        if measure.n
    ]
    table = typed(rows, by="text", measure="text", value="float", numerator="int?", n="int", denominator="text")
    return table.rename(columns={"by": by}) if by else table.drop(columns="by")


def _of(turns: pd.DataFrame, drafts: pd.DataFrame, blocks: pd.DataFrame) -> Iterator[Measure]:
    answered, timed = turns[turns.status == "answered"], turns[turns.latency_s.notna()]
    waits = "answered messages with both times, and no pause or outage"
    yield _rate("answered", turns[turns.prompt.notna()].status.isin(["answered", "merged"]), "messages")
    for name, quantile in (("median", 0.5), ("lower quartile", 0.25), ("upper quartile", 0.75)):
        yield Measure(f"latency_s, {name}", timed.latency_s.quantile(quantile), None, len(timed), waits)
    for column in ("latency_s", *_WAITS):
        yield Measure(f"{column}, mean", timed[column].mean(), None, len(timed), waits)
    if (merged := turns[turns.prompt.notna()].status == "merged").any():
        yield _rate("covered by a later reply", merged, "messages")
        yield Measure(
            "waited_s, median", timed.waited_s.median(), None, len(timed), "replies, from the first message covered"
        )
    lengths = answered.reply.str.len().dropna()
    yield Measure("reply length in characters, median", lengths.median(), None, len(lengths), "replies with text")
    judged = answered[answered.decision.isin(JUDGED)]
    for decision in JUDGED:
        yield _rate(decision, judged.decision == decision, _JUDGED)
    clean = judged.decision.isin(["approved", "unopposed"]) & ~sent_back(judged, drafts)
    yield _rate("unedited at the first try", clean, _JUDGED)
    yield _rate("sent back", sent_back(judged, drafts), _JUDGED)
    by_hand = answered[answered.decision.isin(["written", "canned"])]
    yield _rate("canned", by_hand.decision == "canned", "replies by hand with no draft")
    edits = edit_distances(turns, drafts)
    yield Measure("edit distance in characters, median", edits.median(), None, len(edits), "edited drafts")
    yield _rate("copied from", answered.copied.dropna(), "replies, where copying was recorded")
    yield _rate("faults delivered", turns[turns.fault.notna()].fault_delivered, "planned faults")
    for column in ("input_tokens", "output_tokens"):
        counts = turns[column].dropna()
        yield Measure(f"{column}, mean", counts.mean(), counts.sum(), len(counts), "turns with a count of tokens")
    accepted = (blocks.suggestion_acceptance * blocks.suggestions_shown).sum()
    yield _ratio("suggestions accepted", round(accepted), blocks.suggestions_shown.sum(), "suggestions shown, pooled")
    kept = blocks.surviving_chars.sum()
    yield _ratio("final code from the assistant", kept, blocks.code_chars.sum(), "characters of final code, pooled")
    yield _ratio("assistant's code surviving", kept, blocks.inserted_chars.sum(), "characters that it put in, pooled")
    yield _ratio("files accepted", blocks.files_accepted.sum(), blocks.files_proposed.sum(), "proposed files, pooled")
    lines = blocks.assistant_lines.sum()
    yield _ratio(
        "new lines from the assistant",
        lines,
        lines + blocks.participant_lines.sum(),
        "new or changed lines of the final project, pooled",
    )
    done = finished(blocks)
    yield _rate("success", done.success.dropna(), "submitted or timed-out blocks whose tests were run")
    yield _rate("timed out", done.timed_out, "submitted or timed-out blocks")
    times = done.time_s.dropna()
    yield Measure("time_s, median", times.median(), None, len(times), "submitted blocks, and time-outs at their limit")


def _rate(name: str, flags: "pd.Series[bool]", denominator: str) -> Measure:
    return _ratio(name, int(flags.sum()), len(flags), denominator)


def _ratio(name: str, part: int, whole: int, denominator: str) -> Measure:
    return Measure(name, part / whole if whole else None, part, whole, denominator)
