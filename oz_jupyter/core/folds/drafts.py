"""How the events of an attempt change a session."""

from oz_jupyter.core.events.base import Event
from oz_jupyter.core.events.drafts import (
    DraftCancelled,
    DraftFailed,
    DraftFlagged,
    DraftReady,
    DraftRejected,
    DraftRequested,
    DraftStarted,
    PartDrafted,
)
from oz_jupyter.core.parts import CardPart, EditPart
from oz_jupyter.core.state.agents import Work
from oz_jupyter.core.state.attempt import Attempt, AttemptStatus
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.tables import Folds, turn_of

folds = Folds()


@folds.on(DraftStarted)
def _started(session: SessionState, body: DraftStarted, event: Event) -> None:
    turn, who = turn_of(session, event), (body.backend, body.rehearsal, body.post, body.stage, body.role, body.operator)
    attempt = Attempt(body.attempt, *who, event.time, session.settings.at(body.post))
    turn.attempts.append(attempt)
    session.pool.works[body.post] = Work(turn, attempt)


@folds.on(PartDrafted)
def _part_drafted(session: SessionState, body: PartDrafted, event: Event) -> None:
    extras = turn_of(session, event).attempts[body.attempt - 1].extras
    for part in body.parts:
        # Data and choices come once in a reply, so the later wins; as does a later version of one edit.
        key = str(event.seq) if part.type in ("image", "attachment", "call") else part.type
        extras[part.id if isinstance(part, EditPart | CardPart) else key] = part


@folds.on(DraftReady)
def fold_ready(session: SessionState, body: DraftReady, event: Event) -> None:
    """Finish an attempt with what it wrote."""
    attempt = _finish(session, event, body.attempt, "ready")
    attempt.draft, attempt.written = body.parts, body.written


@folds.on(DraftFailed)
def _draft_failed(session: SessionState, body: DraftFailed, event: Event) -> None:
    attempt = _finish(session, event, body.attempt, "failed")
    attempt.failure, attempt.reason = body.cause, body.reason


@folds.on(DraftCancelled)
def _draft_cancelled(session: SessionState, body: DraftCancelled, event: Event) -> None:
    _finish(session, event, body.attempt, "cancelled")


@folds.on(DraftRejected)
def _rejected(session: SessionState, body: DraftRejected, event: Event) -> None:
    turn = turn_of(session, event)
    attempt, review = turn.attempts[body.attempt - 1], turn.review
    if event.actor == "operator":
        review.stepped_in |= attempt.status == "ready"
        review.halted, review.asked_again = False, len(turn.attempts)
    attempt.status, attempt.note, attempt.rejected_by = "rejected", body.note, event.actor


@folds.on(DraftRequested)
def _requested(session: SessionState, body: DraftRequested, event: Event) -> None:
    turn = turn_of(session, event)
    for draft in turn.candidates:
        draft.status = "rejected"
    turn.review.gist, turn.review.asked_again, turn.pipeline = body.gist, len(turn.attempts), None


@folds.on(DraftFlagged)
def _flagged(session: SessionState, body: DraftFlagged, event: Event) -> None:
    turn_of(session, event).attempts[body.attempt - 1].leak = body.reason or "It was held."


def _finish(session: SessionState, event: Event, number: int, status: AttemptStatus) -> Attempt:
    attempt = turn_of(session, event).attempts[number - 1]
    attempt.status, attempt.ended_at = status, event.time
    for tool in attempt.tools.values():
        if tool.status == "running":
            tool.status = "interrupted"
    session.pool.works.pop(attempt.slot, None)
    if status != "cancelled":
        session.pool.unshadowed = [turn for turn in session.pool.unshadowed if turn.number != event.turn]
    return attempt
