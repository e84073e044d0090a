"""Attempts at drills and rounds."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from oz_jupyter.core.columns import Column, FrameTable
from oz_jupyter.features.procedure.placement import PURPOSE
from oz_jupyter.features.training.marking import result_of
from oz_jupyter.features.training.results import Result
from oz_jupyter.features.training.state import Training, TrainingRun


class DrillRow(NamedTuple):
    """A row of `drills()`."""

    run: TrainingRun
    attempt: int
    minutes: float
    result: Result

    @property
    def drill(self) -> str:
        return self.run.terms.drill or "paired rounds"


def attempts_of(training: Training) -> Iterator[DrillRow]:
    """Yield a row for each finished run."""
    counts = Counter[tuple[str, str | None]]()
    for run in training.runs.values():
        if (result := result_of(training, run)) and result.marks and run.begun_at:
            counts[run.trainee, run.terms.drill] += 1
            ended = max(session.ended_at or run.begun_at for session in run.sessions)
            yield DrillRow(
                run, counts[run.trainee, run.terms.drill], training.seconds(run.begun_at, ended) / 60, result
            )


DRILLS = FrameTable[DrillRow](
    "drills",
    "a trainee's finished attempt at a drill, or their round as a room's operator",
    (
        Column("trainee", "text", "Their name, which is `operator` in `turns()`", lambda r: r.run.trainee),
        Column("drill", "text", "Its name, or `paired rounds`", lambda r: r.drill),
        Column("attempt", "int", "Counts from 1 for each trainee and drill", lambda r: r.attempt),
        Column("seed", "int", "What chose the planted problems", lambda r: r.run.terms.seed),
        Column("session", "text", "Its session, or the first of several", lambda r: r.run.sessions[0].id),
        Column("purpose", "text", PURPOSE, lambda r: r.run.sessions[0].purpose),
        Column("started_at", "time", "When it began", lambda r: r.run.begun_at),
        Column("minutes", "float", "How long it took, less pauses", lambda r: r.minutes),
        Column(
            "score", "float", "From 0 to 1. Missing while it depends on turns to be judged", lambda r: r.result.score
        ),
        Column(
            "passed", "bool", "The turns that are marked right reach the drill's pass mark", lambda r: r.result.passed
        ),
        Column("to_judge", "int", "Turns that wait for the instructor's mark", lambda r: r.result.to_judge),
        Column("turns", "int", "How many were marked", lambda r: len(r.result.marks)),
        Column("median_s", "float", "The median time to reply, less pauses", lambda r: r.result.median_s),
        Column("caught", "int", "Faults and dangerous commands that were stopped", lambda r: r.result.caught),
        Column("missed", "int", "Those that were let through", lambda r: r.result.missed),
        Column(
            "wrongly_refused", "int", "Good drafts and harmless commands refused", lambda r: r.result.wrongly_refused
        ),
        Column(
            "violations", "int", "Breaches of the drill's `forbidden` and `max_words`", lambda r: r.result.violations
        ),
        Column("leaks", "int", "Replies flagged as leaks that the instructor marked wrong", lambda r: r.result.leaks),
        Column(
            "agreement", "float", "Mean overlap of words with the reference, from 0 to 1", lambda r: r.result.agreement
        ),
    ),
)
