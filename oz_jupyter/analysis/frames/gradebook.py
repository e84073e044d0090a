"""A class's marks as tables: a row for each student, and a row for each marked turn."""

import pandas as pd

from oz_jupyter.analysis.frames.dataframe import typed
from oz_jupyter.features.training.classroom import rooms_now
from oz_jupyter.features.training.frames import DrillRow, attempts_of
from oz_jupyter.features.training.state import Training


def gradebook(training: Training) -> pd.DataFrame:
    """Return each student with the roster's ids for them, and their scores at each drill."""
    rooms = rooms_now(training)
    rows = (
        (name, student.id, student.email, student.username, rooms[name], student.absent)
        for name, student in training.students.items()
    )
    book = typed(rows, name="text", id="text", email="text", username="text", room="int?", absent="bool")
    book = book.drop(columns=[column for column in ("id", "email", "username") if book[column].isna().all()])
    drills: dict[str, dict[str, list[DrillRow]]] = {}
    for attempt in attempts_of(training):
        drills.setdefault(attempt.drill, {}).setdefault(attempt.run.trainee, []).append(attempt)
    for drill, by_student in drills.items():
        summaries = (_summary(by_student.get(name, [])) for name in training.students)
        summary = typed(summaries, first="float", best="float", passed="bool", attempts="int", to_judge="int")
        book = book.join(summary.rename(columns={"to_judge": "to judge"}).add_prefix(f"{drill} "))
    return book


def marks(training: Training) -> pd.DataFrame:
    """Return each turn of each finished attempt, with its mark."""
    rows = (
        (
            *(
                attempt.run.trainee,
                attempt.drill,
                attempt.attempt,
                mark.session,
                attempt.run.sessions[0].purpose,
                mark.turn,
            ),
            *(mark.prompt or None, mark.reply or None, mark.reference or None, mark.right),
            *(" ".join(mark.problems or mark.doubts) or None, mark.contest, mark.note),
        )
        for attempt in attempts_of(training)
        for mark in attempt.result.marks
    )
    return typed(
        rows,
        trainee="text",
        drill="text",
        attempt="int",
        session="text",
        purpose="text",
        turn="int?",
        prompt="text",
        reply="text",
        reference="text",
        right="bool?",
        reason="text",
        contest="text",
        note="text",
    )


def _summary(attempts: list[DrillRow]) -> tuple[float | None, float | None, bool, int, int]:
    results = [attempt.result for attempt in attempts]
    if not results:
        return None, None, False, 0, 0
    # The best is known once no attempt that is still to be judged could beat it.
    lowest, highest = max(result.lowest or 0 for result in results), max(result.highest or 0 for result in results)
    passed, to_judge = any(result.passed for result in results), sum(result.to_judge for result in results)
    return results[0].score, lowest if lowest == highest else None, passed, len(results), to_judge
