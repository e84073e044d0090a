"""What an operator's commands on a turn come to."""

from oz_jupyter.model import commands as c
from oz_jupyter.model import events as e
from oz_jupyter.model.errors import LeakError, OzError
from oz_jupyter.model.events import Fact
from oz_jupyter.model.parts import Parts, extras_of, parts_of, text_of
from oz_jupyter.model.rules import delivery, flow, planning
from oz_jupyter.model.rules.attempts import try_again
from oz_jupyter.model.rules.composing import check_parts
from oz_jupyter.model.rules.leaks import find_leak
from oz_jupyter.model.seats import Seat
from oz_jupyter.model.settings.canned import Canned
from oz_jupyter.model.state.session import SessionState
from oz_jupyter.model.state.study import State
from oz_jupyter.model.state.turn import Attempt, TurnState

_ONLY_CANNED = "This study allows only its canned replies, so nothing was sent."

TurnCommand = c.Approve | c.Reject | c.Notify | c.Steer | c.Halt | c.Tag | c.Expand


def on_turn(state: State, session: SessionState, seat: Seat, command: TurnCommand) -> list[Fact]:
    turn = open_turn(session, command.turn, seat)
    match command:
        case c.Approve():
            return _approve(session, turn, command, seat)
        case c.Reject():
            return _reject(session, turn, command)
        case c.Notify():
            if "steps" not in session.settings.features:
                raise OzError("This session shows no steps. Add them to its features setting.")
            return delivery.notify(session, turn, command.text, command.percent, seat.who)
        case c.Steer():
            restricted = command.action == "edit" and session.settings.canned_only
            if restricted and not _is_canned(state, session, command.text or ""):
                raise OzError(_ONLY_CANNED)
            return flow.steer(session, turn, command, seat.who)
        case c.Halt():
            return [] if turn.halted else [Fact(e.TurnHalted(operator=seat.who), turn.number, "operator")]
        case c.Tag():
            return [Fact(planning.routed(state, session, command.kind), turn.number, "operator")]
        case c.Expand():
            if session.settings.canned_only or session.first_backend(turn).kind == "human":
                raise OzError(
                    _ONLY_CANNED if session.settings.canned_only else "Choose a backend first, to write it out."
                )
            refuse_empty(parts_of(command.text))
            return [Fact(e.DraftRequested(gist=command.text), turn.number, "operator")]


def reply(state: State, session: SessionState, command: c.Reply, seat: Seat) -> list[Fact]:
    settings, parts = session.settings, (*parts_of(command.text, command.data), *command.extras)
    refuse_empty(parts)
    check_parts(settings, seat, parts)
    canned = _is_canned(state, session, command.text, picked=command.picked and not settings.canned_only)
    if settings.canned_only and command.text.strip() and not canned:
        raise OzError(_ONLY_CANNED)
    _refuse_leak(session, parts, checked=command.checked)
    waiting = session.waiting
    if command.unprompted or (command.turn is None and not waiting):
        number = session.last_turn + 1
        opened = Fact(
            e.TurnOpened(level=settings.level, backend=settings.backend.name, task=settings.task), number, "operator"
        )
        return [opened, *delivery.write(session, number, parts, seat.who, canned=canned)]
    default = waiting[-1] if command.merge and waiting else next(iter(waiting), None)
    turn = open_turn(session, default.number if command.turn is None and default else command.turn or 0, seat)
    covers = [
        open_turn(session, each.number, seat).number for each in waiting if command.merge and each.number < turn.number
    ]
    return delivery.write(session, turn.number, parts, seat.who, canned=canned, covers=covers, faulty=command.faulty)


def undo(session: SessionState, number: int) -> list[Fact]:
    turn = session.turns.get(number)
    if turn is None or turn.outgoing is None or turn.outgoing.piece_at is not None:
        raise OzError("It is too late to take that back: the participant has it.")
    unprompted = [Fact(e.TurnStopped(), number, "operator")] if turn.prompt is None and not turn.cue else []
    return [Fact(e.ReplyUndone(), number, "operator"), *unprompted]


def claim(session: SessionState, command: c.Assign, seat: Seat) -> list[Fact]:
    """Anyone may take a turn or hand it on, since its holder may have left. The log says who did."""
    turn = open_turn(session, command.turn, None)
    claimed = e.TurnClaimed(operator=seat.who, holder=command.to)
    return [] if turn.holder == command.to else [Fact(claimed, turn.number, "operator")]


def canned_for(state: State, session: SessionState) -> list[Canned]:
    """What one operator saved may quote a participant, so it is offered elsewhere only where the study opts in."""
    others = [each for each in state.sessions.values() if each is session or each.shares_with(session)]
    saved = [] if session.settings.canned_only else [canned for each in others for canned in each.saved]
    return [each for each in (*session.canned, *saved) if each.is_for(session.settings.task)]


def open_turn(session: SessionState, number: int, seat: Seat | None) -> TurnState:
    turn = session.turns.get(number)
    if turn is None:
        raise OzError(f"Session {session.id!r} has no turn {number}.")
    if turn not in session.waiting:
        raise OzError(f"Turn {number} is already {turn.status.replace('open', 'answered')}, so nothing was sent.")
    # The owner's Python client has no name, and outranks a claim.
    if seat and turn.holder not in (None, seat.who) and (seat.role, seat.name) != ("owner", None):
        raise OzError(f"{turn.holder} has turn {number}, so nothing was done. Take it over first.")
    return turn


def refuse_empty(parts: Parts) -> None:
    if not text_of(parts).strip() and not extras_of(parts):
        raise OzError("The message is empty. Type something first.")


def _is_canned(state: State, session: SessionState, text: str, *, picked: bool = False) -> bool:
    return any(each.fits(text, picked=picked) for each in canned_for(state, session))


def _approve(session: SessionState, turn: TurnState, command: c.Approve, seat: Seat) -> list[Fact]:
    picked = next((each for each in turn.candidates if each.number == command.attempt), turn.offered)
    attempt = _current(session, turn, picked, command.attempt)
    draft = attempt.draft or ()
    text = text_of(draft) if command.text is None else command.text
    parts = (*parts_of(text), *(extras_of(draft) if command.extras is None else command.extras))
    refuse_empty((*parts, *extras_of(turn.shown)))
    check_parts(session.settings, seat, command.extras or (), draft)
    if text != text_of(draft):
        if session.settings.canned_only:
            raise OzError(_ONLY_CANNED)
        _refuse_leak(session, parts, checked=command.checked)
    return delivery.approve(session, turn, attempt, parts, seat.who, faulty=command.faulty)


def _reject(session: SessionState, turn: TurnState, command: c.Reject) -> list[Fact]:
    failure = turn.attempt("failed")
    attempt = _current(session, turn, failure or turn.offered, None if failure else command.attempt)
    return try_again(turn, attempt, command.note or None, "operator")


def _current(session: SessionState, turn: TurnState, attempt: Attempt | None, seen: int | None) -> Attempt:
    if session.level_of(turn) == "shadow":
        raise OzError("At level shadow a draft is only for later comparison. Reply by hand, or change the level.")
    if seen is not None and (attempt is None or seen != attempt.number):
        raise OzError(f"That draft of turn {turn.number} is outdated, so nothing was done. Read the next one first.")
    if attempt is None:
        raise OzError(f"Turn {turn.number} has no draft at the moment. Wait for one, or reply by hand.")
    return attempt


def _refuse_leak(session: SessionState, parts: Parts, *, checked: bool) -> None:
    if checked and (leak := find_leak(session, parts)):
        raise LeakError(f"Not sent. {leak} Send it again if that is meant.")
