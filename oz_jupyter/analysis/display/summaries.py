"""The HTML that a notebook shows for a study, a session and a turn."""

from collections import Counter
from collections.abc import Iterable
from statistics import median

import pandas as pd

from oz_jupyter.analysis.display.markup import said, table, view, words
from oz_jupyter.core.columns import between
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.features.procedure.design.study import StudyDesign
from oz_jupyter.features.procedure.state import progress_of
from oz_jupyter.features.waits.feature import added_s, split_wait


def of_study(name: str, design: StudyDesign, sessions: pd.DataFrame, turns: pd.DataFrame) -> str:
    """Return a study's summary as HTML. `sessions` has those that are left out too."""
    procedure, counted = design.procedure, sessions[sessions.left_out.isna()]
    conditions = [f"{', '.join(names)} ({how})" for how in ("within", "between") if (names := getattr(procedure, how))]
    rows = [
        ("Sessions", _counts(counted.status) or "none yet"),
        ("Of those, pilots", str((counted.purpose == "pilot").sum() or "")),
        ("Left out", _counts(sessions.left_out.dropna())),
        ("Conditions", "; ".join(conditions)),
        ("Design", design.version),
        *_turn_rows(turns.status, turns.decision.dropna(), turns.latency_s.dropna().tolist()),
    ]
    return _summary(f"Study {name}", rows)


def of_session(session: SessionState) -> str:
    """Return a session's summary as HTML."""
    course, settings = progress_of(session), session.settings
    rows = [
        ("Status", ", ".join(filter(None, [session.status, session.purpose, "excluded" * course.excluded]))),
        ("Step", f"{course.step.label} ({course.index + 1} of {len(course.steps)})" if course.step else ""),
        ("Condition", (course.block and course.block.condition) or course.group or ""),
        ("Assistant", "" if session.start.imported else f"{settings.backend.label} at {settings.level}"),
        ("Imported from", session.start.imported or ""),
        *_of_turns(list(session.turns.values())),
    ]
    return _summary(f"Session {session.id}", rows)


def of_turn(session: SessionState, turn: TurnState) -> str:
    """Return a turn's summary as HTML."""
    waits, waited = split_wait(turn), between(turn.asked_at, turn.reply.answered_at)
    shares = {"queue": waits.queue_s, "generation": waits.generation_s, "permission": turn.review.permission_s}
    shares |= {"review": waits.review_s, "added": added_s(turn)}
    spent = ", ".join(f"{name} {seconds:.1f}" for name, seconds in shares.items() if seconds and seconds >= 0.05)
    rows = [
        ("Message", said(turn.prompt or (), typed=True)),
        ("Draft", said(turn.draft, typed=False) if turn.draft and turn.draft != turn.reply.shown else ""),
        ("Reply", said(turn.reply.whole, typed=False)),
        ("Status", words(", ".join(filter(None, [turn.status, turn.reply.decision, turn.reply.source])))),
        ("Wait", "" if waited is None else f"{waited:.1f} s{f' ({spent})' if spent else ''}"),
    ]
    return view(f"<b>{words(f'Turn {turn.number} of {session.id}')}</b>{table(rows)}")


def _of_turns(turns: list[TurnState]) -> list[tuple[str, str]]:
    waits = [wait for turn in turns if (wait := between(turn.asked_at, turn.reply.answered_at)) is not None]
    return _turn_rows((turn.status for turn in turns), filter(None, (turn.reply.decision for turn in turns)), waits)


def _turn_rows(statuses: Iterable[str], decisions: Iterable[str], waits: list[float]) -> list[tuple[str, str]]:
    return [
        ("Turns", _counts(statuses)),
        ("Replies", _counts(decisions)),
        ("Median wait", f"{median(waits):.1f} s, of {len(waits):,} answered messages" if waits else ""),
    ]


def _counts(values: Iterable[str]) -> str:
    return ", ".join(f"{count:,} {value}" for value, count in Counter(values).most_common())


def _summary(title: str, rows: list[tuple[str, str]]) -> str:
    return view(f"<b>{words(title)}</b>{table((name, value and words(value)) for name, value in rows)}")
