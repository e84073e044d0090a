"""What an operator's commands on a turn come to."""

from oz_jupyter.core.commands import Approve, Expand, Halt, Notify, Pause, Reject, Reply, Undo
from oz_jupyter.core.errors import LeakError, OzError
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.events.drafts import DraftRequested
from oz_jupyter.core.events.sessions import SessionPaused
from oz_jupyter.core.events.turns import ReplyUndone, TurnHalted, TurnOpened, TurnStopped
from oz_jupyter.core.parts import Parts, extras_of, parts_of, text_of
from oz_jupyter.core.rules import delivery
from oz_jupyter.core.rules.attempts import try_again
from oz_jupyter.core.rules.composing import check_parts
from oz_jupyter.core.rules.continuing import joined_draft
from oz_jupyter.core.rules.holds import objection
from oz_jupyter.core.rules.levels import first_backend, level_of
from oz_jupyter.core.rules.refusals import check_words, forbids_own_words, open_turn, refuse_empty
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.state.attempt import Attempt
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.core.tables import Commands

commands = Commands()


@commands.on(Reply)
def _reply(state: State, session: SessionState, seat: Seat, command: Reply) -> list[PendingEvent]:
    settings, parts = session.settings, (*parts_of(command.text, command.data), *command.extras)
    refuse_empty(parts)
    check_parts(settings, seat, parts)
    canned = check_words(state, session, command.text, picked=command.picked)
    _refuse_leak(session, parts, checked=command.checked)
    waiting = session.waiting
    if command.unprompted or (command.turn is None and not waiting):
        number = session.last_turn + 1
        opened = TurnOpened(level=settings.level, backend=settings.backend.name, task=settings.task)
        return [
            PendingEvent(opened, number, "operator"),
            *delivery.write(session, number, parts, seat.who, canned=canned),
        ]
    default = waiting[-1] if command.merge and waiting else next(iter(waiting), None)
    turn = open_turn(session, default.number if command.turn is None and default else command.turn or 0, seat)
    earlier = [other.number for other in waiting if command.merge and other.number < turn.number]
    covers = [open_turn(session, number, seat).number for number in earlier]
    return delivery.write(session, turn.number, parts, seat.who, canned=canned, covers=covers, faulty=command.faulty)


@commands.on(Approve)
def _approve(state: State, session: SessionState, seat: Seat, command: Approve) -> list[PendingEvent]:
    turn = open_turn(session, command.turn, seat)
    picked = next((draft for draft in turn.candidates if draft.number == command.attempt), turn.offered)
    attempt = _current(session, turn, picked, command.attempt)
    draft = attempt.draft or ()
    as_offered = joined_draft(text_of(turn.reply.shown), text_of(draft))
    text = text_of(draft) if command.text is None or command.text == as_offered else command.text
    parts = (*parts_of(text), *(extras_of(draft) if command.extras is None else command.extras))
    refuse_empty((*parts, *extras_of(turn.reply.shown)))
    check_parts(session.settings, seat, command.extras or (), draft)
    if text != text_of(draft):
        if reason := forbids_own_words(session):
            raise OzError(reason)
        _refuse_leak(session, parts, checked=command.checked)
    return delivery.approve(session, turn, attempt, parts, seat.who, faulty=command.faulty)


@commands.on(Reject)
def _reject(state: State, session: SessionState, seat: Seat, command: Reject) -> list[PendingEvent]:
    turn = open_turn(session, command.turn, seat)
    failure = turn.attempt("failed")
    attempt = _current(session, turn, failure or turn.offered, None if failure else command.attempt)
    return try_again(turn, attempt, command.note or None, "operator")


@commands.on(Notify)
def _notify(state: State, session: SessionState, seat: Seat, command: Notify) -> list[PendingEvent]:
    turn = open_turn(session, command.turn, seat)
    if "steps" not in session.settings.features:
        raise OzError("This session shows no steps. Add them to its features setting.")
    return delivery.notify(session, turn, command.text, command.percent, seat.who)


@commands.on(Halt)
def _halt(state: State, session: SessionState, seat: Seat, command: Halt) -> list[PendingEvent]:
    turn = open_turn(session, command.turn, seat)
    return [] if turn.review.halted else [PendingEvent(TurnHalted(operator=seat.who), turn.number, "operator")]


@commands.on(Expand)
def _expand(state: State, session: SessionState, seat: Seat, command: Expand) -> list[PendingEvent]:
    turn = open_turn(session, command.turn, seat)
    if reason := cannot_expand(session, turn):
        raise OzError(reason)
    refuse_empty(parts_of(command.text))
    return [PendingEvent(DraftRequested(gist=command.text), turn.number, "operator")]


def cannot_expand(session: SessionState, turn: TurnState) -> str | None:
    """Return why a backend cannot write out the operator's gist for this turn."""
    by_hand = first_backend(session, turn.kind).kind == "human"
    return forbids_own_words(session) or ("Choose a backend first, to write it out." if by_hand else None)


@commands.on(Undo)
def _undo(state: State, session: SessionState, seat: Seat, command: Undo) -> list[PendingEvent]:
    turn = session.turns.get(command.turn)
    if turn is None or turn.reply.outgoing is None or turn.reply.outgoing.piece_at is not None:
        raise OzError("It is too late to take that back: the participant has it.")
    # A turn that was opened only for this reply has nothing left to wait for.
    bodies = (ReplyUndone(), TurnStopped()) if turn.review.by_operator else (ReplyUndone(),)
    return [PendingEvent(body, turn.number, "operator") for body in bodies]


@commands.on(Pause)
def _pause(state: State, session: SessionState, seat: Seat, command: Pause) -> list[PendingEvent]:
    paused = SessionPaused(on=command.on, operator=seat.who)
    return [] if command.on == session.control.paused else [PendingEvent(paused, actor="operator")]


def _current(session: SessionState, turn: TurnState, attempt: Attempt | None, seen: int | None) -> Attempt:
    if level_of(session, turn) == "shadow":
        raise OzError("At level shadow a draft is only for later comparison. Reply by hand, or change the level.")
    if seen is not None and (attempt is None or seen != attempt.number):
        raise OzError(f"That draft of turn {turn.number} is outdated, so nothing was done. Read the next one first.")
    if attempt is None:
        raise OzError(f"Turn {turn.number} has no draft at the moment. Wait for one, or reply by hand.")
    return attempt


def _refuse_leak(session: SessionState, parts: Parts, *, checked: bool) -> None:
    if checked and (leak := objection(session, parts)):
        raise LeakError(f"Not sent. {leak} Send it again if that is meant.")
