"""How the events of a turn change a session."""

from datetime import timedelta

from oz_jupyter.core.events.base import Event, known
from oz_jupyter.core.events.turns import (
    NoticeShown,
    PartShown,
    ReplyDecided,
    ReplyStreamed,
    ReplyUndone,
    RoundReturned,
    RoundSent,
    TurnAnswered,
    TurnAsked,
    TurnHalted,
    TurnMerged,
    TurnOpened,
    TurnRouted,
    TurnStopped,
)
from oz_jupyter.core.folds.shared import close_turn, show, touch_cursor
from oz_jupyter.core.parts import extras_of, parts_of, text_of
from oz_jupyter.core.rules.levels import level_of
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.turn import Outgoing, Round, TurnState
from oz_jupyter.core.tables import Folds, turn_of

folds = Folds()


def _open(session: SessionState, body: TurnOpened | TurnAsked, event: Event) -> TurnState:
    assert event.turn is not None
    turn = TurnState(event.turn, event.seq, session.chat, body.level, body.backend, body.task, session.settings)
    session.turns[turn.number] = session.open_turns[turn.number] = turn
    return turn


@folds.on(TurnOpened)
def _opened(session: SessionState, body: TurnOpened, event: Event) -> None:
    turn = _open(session, body, event)
    turn.shared, turn.review.by_operator = body.shared, event.actor == "operator"


@folds.on(TurnAsked)
def _asked(session: SessionState, body: TurnAsked, event: Event) -> None:
    turn = _open(session, body, event)
    turn.prompt, turn.asked_at = body.parts, known(event.time)
    turn.on_screen.sent_as = event.command.partition(":")[2] if event.command else None
    turn.on_screen.prompt_place = touch_cursor(session, turn)


@folds.on(TurnRouted)
def _routed(session: SessionState, body: TurnRouted, event: Event) -> None:
    turn = turn_of(session, event)
    turn.route, turn.review.moved_at = body, event.time


@folds.on(NoticeShown)
def _notice_shown(session: SessionState, body: NoticeShown, event: Event) -> None:
    turn = turn_of(session, event)
    screen = turn.on_screen
    if body.holding:  # It takes the place of the last one, which would otherwise be ticked off as a step.
        screen.steps.pop(screen.holding or "", None)
        screen.holding = body.text
    screen.steps[body.text] = body.percent
    touch_cursor(session, turn)


@folds.on(PartShown)
def _part_shown(session: SessionState, body: PartShown, event: Event) -> None:
    turn = turn_of(session, event)
    turn.reply.source = turn.attempts[body.attempt - 1].backend
    show(session, turn, (*turn.reply.shown, *body.parts))


@folds.on(ReplyStreamed)
def _streamed(session: SessionState, body: ReplyStreamed, event: Event) -> None:
    turn = turn_of(session, event)
    if body.attempt:
        turn.reply.streamed_by = turn.attempts[body.attempt - 1]
        turn.reply.source = turn.reply.streamed_by.backend
    elif outgoing := turn.reply.outgoing:
        turn.reply.source, outgoing.piece_at, outgoing.piece_size = outgoing.decided.source, event.time, len(body.text)
    show(session, turn, (*parts_of(text_of(turn.reply.shown) + body.text), *extras_of(turn.reply.shown)))


@folds.on(TurnHalted)
def _halted(session: SessionState, body: TurnHalted, event: Event) -> None:
    turn_of(session, event).review.halted = True


@folds.on(ReplyDecided)
def _decided(session: SessionState, body: ReplyDecided, event: Event) -> None:
    turn = turn_of(session, event)
    _note_shadow(session, turn)
    turn.reply.outgoing = Outgoing(body, event.time + timedelta(seconds=body.undo_s) + timedelta(seconds=body.delay_s))
    turn.reply.decided_at = event.time
    turn.reply.work.held, turn.reply.work.count = {}, turn.reply.work.count + len(body.parts)  # The reply has them now.
    for number in body.covers:
        session.turns[number].reply.covered, session.turns[number].reply.work.held = True, {}
        session.changes.turns.touch(number, event.seq)


@folds.on(ReplyUndone)
def _undone(session: SessionState, body: ReplyUndone, event: Event) -> None:
    turn = turn_of(session, event)
    for number in turn.reply.outgoing.decided.covers if turn.reply.outgoing else ():
        session.turns[number].reply.covered = False
        session.changes.turns.touch(number, event.seq)
    turn.reply.outgoing, turn.reply.decided_at, turn.review.halted, turn.review.shadowed = None, None, True, False


@folds.on(TurnAnswered)
def _answered(session: SessionState, body: TurnAnswered, event: Event) -> None:
    turn = turn_of(session, event)
    reply = turn.reply
    reply.answered_at, reply.picked = known(event.time), turn.attempts[body.attempt - 1] if body.attempt else None
    reply.decision, reply.source, reply.operator = body.decision, body.source, body.operator or reply.operator
    _note_shadow(session, turn)
    show(session, turn, body.parts)
    close_turn(session, turn, "answered")


@folds.on(RoundSent)
def _round_sent(session: SessionState, body: RoundSent, event: Event) -> None:
    """What comes after a round is drafted, reviewed and held as a reply of its own."""
    turn = turn_of(session, event)
    reply, review, picked = turn.reply, turn.review, turn.attempts[body.attempt - 1] if body.attempt else None
    held_s = (event.time - (reply.decided_at or event.time)).total_seconds()
    reply.rounds.append(Round(body.decision, body.source, picked, len(turn.attempts), event.time, held_s, body.parts))
    reply.source, reply.outgoing, reply.decided_at, reply.streamed_by = body.source, None, None, None
    reply.operator = body.operator or reply.operator
    review.asked_again, review.halted, review.gist, turn.pipeline = len(turn.attempts), False, None, None
    show(session, turn, ())


@folds.on(RoundReturned)
def _round_returned(session: SessionState, body: RoundReturned, event: Event) -> None:
    turn_of(session, event).reply.rounds[-1].returned_at = event.time


@folds.on(TurnMerged)
def _merged(session: SessionState, body: TurnMerged, event: Event) -> None:
    turn = turn_of(session, event)
    turn.reply.merged_into = body.into
    close_turn(session, turn, "merged")


@folds.on(TurnStopped)
def _stopped(session: SessionState, body: TurnStopped, event: Event) -> None:
    close_turn(session, turn_of(session, event), "stopped")


def _note_shadow(session: SessionState, turn: TurnState) -> None:
    if not turn.review.shadowed and turn.prompt is not None and level_of(session, turn) == "shadow":
        turn.review.shadowed = True
        if all(attempt.status in ("drafting", "cancelled") for attempt in turn.attempts):
            session.pool.unshadowed.append(turn)
