"""Builds each run from its sessions, whether they are loaded or at rest."""

from datetime import datetime

from oz_jupyter.core.record import Record
from oz_jupyter.core.state.outline import SessionFact
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.features.training.events import RunJoined
from oz_jupyter.features.training.state import Practice, Training, TrainingRun, practice_of


class PracticeOutline(Record):
    """What a run needs of a resting session. `Practice` documents the fields."""

    terms: RunJoined
    """Without the scenario, which is large."""
    begun_at: datetime | None
    void: bool
    trouble: str | None
    changed: int
    active_at: datetime | None


def _outline(session: SessionState) -> str | None:
    if (practice := practice_of(session)) is None:
        return None
    own = {name: getattr(practice, name) for name in PracticeOutline.model_fields if name != "terms"}
    return PracticeOutline(terms=practice.run.terms.model_copy(update={"scenario": None}), **own).model_dump_json()


practice_outline = SessionFact("practice", _outline)


def join_run(training: Training, session: SessionState, terms: RunJoined) -> TrainingRun:
    """Add a session to its run, and return the run."""
    if terms.run not in training.runs:
        training.runs[terms.run] = TrainingRun(terms)
        for name in terms.seats:
            training.runs_of.setdefault(name, []).append(training.runs[terms.run])
    training.runs[terms.run].sessions.append(session)
    training.round = max(training.round, terms.round or 0)
    return training.runs[terms.run]


def add_to_run(training: Training, run: TrainingRun, own: Practice | PracticeOutline) -> None:
    """Bring a run up to date with one of its sessions. The order of the sessions makes no difference."""
    run.begun_at = min(filter(None, (run.begun_at, own.begun_at)), default=None)
    run.void |= own.void
    run.trouble = None if run.erased else own.trouble or run.trouble
    run.changed = max(run.changed, own.changed)
    if own.active_at:
        training.note_activity(own.active_at)


def restore_run(training: Training, session: SessionState) -> None:
    """Add a resting session to its run, if it has one."""
    if stored := practice_outline(session):
        own = PracticeOutline.model_validate_json(stored)
        add_to_run(training, join_run(training, session, own.terms), own)
        training.changed = max(training.changed, own.changed)


def rejoin_run(training: Training, session: SessionState) -> None:
    """Give a session that was just loaded the study's own run, and give that run its scenario."""
    if practice := practice_of(session):
        terms = practice.run.terms
        practice.run = training.runs[terms.run]
        if not practice.run.erased:
            practice.run.terms = terms
