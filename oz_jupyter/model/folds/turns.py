"""How the events about turns and drafts change a session."""

from datetime import datetime

from oz_jupyter.model import events as e
from oz_jupyter.model.folds.folding import Folds, close_turn, show, touch_front, turn_of
from oz_jupyter.model.parts import extras_of, parts_of, text_of
from oz_jupyter.model.settings.automation import BY_HAND
from oz_jupyter.model.state.session import SessionState, Work
from oz_jupyter.model.state.turn import Attempt, AttemptStatus, TurnState

on = Folds()


@on(e.TurnOpened)
def _opened(session: SessionState, body: e.TurnOpened, event: e.Event) -> None:
    assert event.turn is not None
    turn = TurnState(event.turn, event.seq, session.chat, body.level, body.backend, session.settings)
    turn.cue, turn.instruction, turn.shared = body.cue, body.instruction, body.shared
    turn.task, turn.group = body.task, session.course.group
    if block := session.course.block:
        turn.block, turn.condition = block.number, block.condition
    session.turns[turn.number] = session.open_turns[turn.number] = turn


@on(e.TurnAsked)
def _asked(session: SessionState, body: e.TurnAsked, event: e.Event) -> None:
    _opened(session, e.TurnOpened(level=body.level, backend=body.backend, task=body.task), event)
    turn = turn_of(session, event)
    turn.prompt, turn.asked_at = body.parts, e.known(event.time)
    turn.sent_as = event.command.partition(":")[2] if event.command else None
    turn.prompt_place = touch_front(session, turn)


@on(e.ReplyStreamed)
def _streamed(session: SessionState, body: e.ReplyStreamed, event: e.Event) -> None:
    turn = turn_of(session, event)
    if body.attempt:
        turn.streamed_by = turn.attempts[body.attempt - 1]
        turn.source = turn.streamed_by.backend
    elif outgoing := turn.outgoing:
        turn.source, outgoing.piece_at, outgoing.piece_size = outgoing.decided.source, event.time, len(body.text)
    show(session, turn, (*parts_of(text_of(turn.shown) + body.text), *extras_of(turn.shown)))


@on(e.TurnAnswered)
def _answered(session: SessionState, body: e.TurnAnswered, event: e.Event) -> None:
    turn = turn_of(session, event)
    turn.answered_at = e.known(event.time)
    turn.decision, turn.source, turn.operator = body.decision, body.source, body.operator
    turn.picked = turn.attempts[body.attempt - 1] if body.attempt else None
    session.note_shadow(turn)
    if turn.decided_at:
        _credit_queue(session, turn.decided_at, event.time)
    show(session, turn, body.parts)
    close_turn(session, turn, "answered")
    _await_check(session, turn)
    for later in session.open_turns.values():
        later.behind_until = turn.answered_at if later.number > turn.number else later.behind_until


@on(e.TurnMerged)
def _merged(session: SessionState, body: e.TurnMerged, event: e.Event) -> None:
    turn = turn_of(session, event)
    turn.merged_into = body.into
    if (covering := session.turns.get(body.into)) and turn.asked_at:
        covering.first_asked_at = min(covering.first_asked_at or turn.asked_at, turn.asked_at)
        session.changed.touch(covering.number, event.seq)
    close_turn(session, turn, "merged")
    _await_check(session, turn)


def _await_check(session: SessionState, turn: TurnState) -> None:
    """Whoever wrote the reply, and whatever they ticked, only the check can say whether its code fails."""
    if turn.fault and turn.fault.check:
        session.untested.append(turn)


@on(e.TurnStopped)
def _stopped(session: SessionState, body: e.TurnStopped, event: e.Event) -> None:
    close_turn(session, turn_of(session, event), "stopped")


@on(e.DraftStarted)
def _draft_started(session: SessionState, body: e.DraftStarted, event: e.Event) -> None:
    turn = turn_of(session, event)
    attempt = Attempt(
        body.attempt,
        body.backend,
        body.rehearsal,
        session.settings.at(body.post),
        body.post,
        body.stage,
        body.role,
        body.operator,
        event.time,
    )
    turn.attempts.append(attempt)
    turn.rehearsal |= body.rehearsal
    session.works[body.post] = Work(turn, attempt)


@on(e.ReviewReady)
@on(e.DraftReady)
def _draft_ready(session: SessionState, body: e.DraftReady, event: e.Event) -> None:
    attempt = _finish(session, event, body.attempt, "ready")
    attempt.draft, attempt.written = body.parts, body.written


@on(e.DraftFailed)
def _draft_failed(session: SessionState, body: e.DraftFailed, event: e.Event) -> None:
    attempt = _finish(session, event, body.attempt, "failed")
    attempt.failure, attempt.reason = body.cause, body.reason


@on(e.DraftCancelled)
def _draft_cancelled(session: SessionState, body: e.DraftCancelled, event: e.Event) -> None:
    _finish(session, event, body.attempt, "cancelled")


@on(e.DraftRejected)
def _draft_rejected(session: SessionState, body: e.DraftRejected, event: e.Event) -> None:
    turn = turn_of(session, event)
    attempt = turn.attempts[body.attempt - 1]
    turn.stepped_in |= event.actor == "operator" and attempt.status == "ready"
    attempt.status, attempt.note, turn.halted = "rejected", body.note, turn.halted and event.actor != "operator"
    if event.actor == "operator":
        turn.asked_again = len(turn.attempts)


def _credit_queue(session: SessionState, held_from: datetime, until: datetime) -> None:
    """While Oz held a reply back, no backend was asked about the messages behind it."""
    for later in session.waiting:
        if later.asked_at and not later.attempts and session.level_of(later) not in BY_HAND:
            later.queued_s += (until - max(held_from, later.asked_at)).total_seconds()


def _finish(session: SessionState, event: e.Event, number: int, status: AttemptStatus) -> Attempt:
    attempt = turn_of(session, event).attempts[number - 1]
    attempt.status, attempt.ended_at = status, event.time
    for tool in attempt.tools.values():
        if tool.status == "running":
            tool.status = "interrupted"
    session.works.pop(attempt.post, None)
    if status != "cancelled":
        session.unshadowed = [turn for turn in session.unshadowed if turn.number != event.turn]
    return attempt
