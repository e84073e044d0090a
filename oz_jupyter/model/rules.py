"""What each command comes to: the facts to log, or the reason that it is refused."""

from typing import assert_never

from oz_jupyter.model import commands as c
from oz_jupyter.model import delivery, requests, suggestions, tracking
from oz_jupyter.model import events as e
from oz_jupyter.model.backend import IN_TMUX, Written
from oz_jupyter.model.backstage import choices
from oz_jupyter.model.composing import check_parts, check_run
from oz_jupyter.model.errors import OzError, unknown
from oz_jupyter.model.events import Actor, Fact
from oz_jupyter.model.notebook import limit
from oz_jupyter.model.parts import Parts, extras_of, parts_of, text_of
from oz_jupyter.model.permissions import opens_computer
from oz_jupyter.model.seats import UNTRUSTED, Seat
from oz_jupyter.model.settings import EVERY_POST, Settings, change, opening_settings, safe
from oz_jupyter.model.state import Attempt, SessionState, State, TurnState
from oz_jupyter.model.version import VERSION


def decide(state: State, seat: Seat, session_id: str, command: c.Command) -> list[Fact]:
    """For a command that `authorise` has let through. A participant may be shown the refusals of theirs."""
    session = state.sessions.get(session_id)
    if isinstance(command, c.Declare):
        return _declare_again(state, session, command) if session else _start(state, command)
    if session is None:
        raise unknown("session", session_id, state.sessions)
    if session.status != "open":
        return _after_the_end(session, command, seat)
    match command:
        case c.Send():
            return _send(session, command)
        case c.Stop():
            turns = [number for number in session.open_turns if command.turn in (None, number)]
            actor: Actor = "participant" if seat.role == "participant" else "operator"
            return [Fact(e.TurnStopped(), number, actor) for number in turns]
        case c.Reply():
            return _reply(session, command, seat)
        case c.Approve():
            return [_approve(session, command, seat)]
        case c.Track():
            return tracking.track(session, command.items)
        case c.Complete():
            return suggestions.ask(session, command)
        case c.Suggest():
            return suggestions.answer(session, command, seat.role)
        case c.Notify():
            if "steps" not in session.settings.features:
                raise OzError("This session shows no steps. Add them to its features setting.")
            return delivery.notify(session, _open_turn(session, command.turn), command.text, command.percent, seat.role)
        case c.RunCell():
            check_run(session.settings, seat)
            return [Fact(e.CellRequested(cell=command.cell, source=command.source), actor="operator")]
        case c.Reject():
            turn = _open_turn(session, command.turn)
            failure = turn.attempt("failed")
            attempt = _current(turn, failure or turn.attempt("ready"), None if failure else command.attempt)
            return [Fact(e.DraftRejected(attempt=attempt.number, note=command.note or None), turn.number, "operator")]
        case c.Switch():
            return _configure(session, _switched(state, session, seat, command), "operator")
        case c.Permit():
            return [requests.answer(session, seat, command.request, allow=command.allow)]
        case c.CallTool():
            return [_call(session, command)]
        case c.Configure():
            return _configure(session, change(session.settings, state.design, command.settings), "owner")
        case c.Reset():
            return [Fact(e.SessionReset(), actor="owner")]
        case c.End():
            return [Fact(e.SessionEnded(status="completed"), actor="owner")]
        case c.Withdraw():
            return [_WITHDRAWAL]
        case c.Note():
            return [_note(command, seat)]
        case _:
            assert_never(command)


def overridden(state: State, session: SessionState, written: Written) -> dict[str, object]:
    """The session's live value of each of these settings that it does not follow."""
    live = dict(session.settings)
    asked = dict(change(session.settings, state.design, written))
    shown = live | {post: session.settings.at(post).label for post in EVERY_POST}
    shown["permissions"] = session.settings.permissions.model_dump(mode="json", exclude_defaults=True)
    return {key: shown[key] for key in written if live[key] != asked[key]}


_WITHDRAWAL = Fact(e.SessionEnded(status="withdrawn"), actor="owner")


def _after_the_end(session: SessionState, command: c.Command, seat: Seat) -> list[Fact]:
    withdrawn = session.status == "withdrawn"
    match command:
        case c.End() | c.Stop() | c.Track() | c.Complete():
            return []
        case c.Note() if seat.role == "participant":
            return []
        case c.Withdraw():
            return [] if withdrawn else [_WITHDRAWAL]
        case c.Note() if not withdrawn:
            return [_note(command, seat)]
        case c.Send():
            raise OzError("This conversation has ended, so the message was not sent.")
    raise OzError(f"Session {session.id!r} has ended. To go on, start another with sitting={session.sitting + 1}.")


def _start(state: State, command: c.Declare) -> list[Fact]:
    participant = command.participant
    if not participant or participant != participant.strip() or not participant.isprintable():
        raise OzError(
            f"{participant!r} cannot be a participant id. Use one line with no space at its ends, like 'P01'."
        )
    settings = opening_settings(state.design, command.settings)
    started = e.SessionStarted(
        participant=participant, sitting=command.sitting, purpose=command.purpose, oz_version=VERSION
    )
    configured = e.SessionConfigured(settings=settings, declared=command.settings)
    return [Fact(started, actor="owner"), Fact(configured, actor="owner")]


def _declare_again(state: State, session: SessionState, command: c.Declare) -> list[Fact]:
    if (session.participant, session.sitting) != (command.participant, command.sitting):
        raise OzError(f"{session.id!r} already names a session of {session.participant!r}. Use another participant id.")
    if command.purpose not in ("study", session.purpose):
        raise OzError(
            f"Session {session.id!r} was started with purpose={session.purpose!r}, which cannot change. "
            "Use another participant id or sitting."
        )
    last = session.declared
    changed = {key: value for key, value in command.settings.items() if key not in last or last[key] != value}
    settings = change(session.settings, state.design, changed)
    if not changed or session.status != "open":
        return []
    return [Fact(e.SessionConfigured(settings=settings, declared=changed), actor="owner")]


def _send(session: SessionState, command: c.Send) -> list[Fact]:
    settings, parts = session.settings, parts_of(command.text, command.data)
    _refuse_empty(parts)
    shared = limit(command.context, settings.context)
    asked = e.TurnAsked(
        parts=(*parts, shared) if shared else parts, level=settings.level, backend=settings.backend.name
    )
    # What a rule had the assistant about to say is overtaken.
    overtaken = [Fact(e.TurnStopped(), turn.number) for turn in session.open_turns.values() if not turn.visible]
    return [*overtaken, Fact(asked, len(session.turns) + 1, "participant")]


def _reply(session: SessionState, command: c.Reply, seat: Seat) -> list[Fact]:
    settings, parts = session.settings, (*parts_of(command.text, command.data), *command.extras)
    _refuse_empty(parts)
    check_parts(settings, seat, parts)
    waiting = list(session.open_turns.values())
    if command.unprompted or (command.turn is None and not waiting):
        number = len(session.turns) + 1
        opened = e.TurnOpened(level=settings.level, backend=settings.backend.name)
        return [Fact(opened, number, "operator"), delivery.write(settings, number, None, parts, seat.role)]
    default = waiting[-1:] if command.merge else waiting[:1]
    turn = default[0] if command.turn is None else _open_turn(session, command.turn)
    covered = [each.number for each in waiting if command.merge and each.number < turn.number]
    merges = [Fact(e.TurnMerged(into=turn.number), number, "operator") for number in covered]
    return [*merges, delivery.write(settings, turn.number, turn, parts, seat.role)]


def _approve(session: SessionState, command: c.Approve, seat: Seat) -> Fact:
    turn = _open_turn(session, command.turn)
    attempt = _current(turn, turn.attempt("ready"), command.attempt)
    draft = attempt.draft or ()
    text = text_of(draft) if command.text is None else command.text
    parts = (*parts_of(text), *(extras_of(draft) if command.extras is None else command.extras))
    _refuse_empty((*parts, *extras_of(turn.shown)))
    check_parts(session.settings, seat, command.extras or (), draft)
    return delivery.approve(session.settings, turn, attempt, parts, seat.role)


def _switched(state: State, session: SessionState, seat: Seat, command: c.Switch) -> Settings:
    offered, settings = choices(state, session, seat), session.settings
    if command.backend is not None and command.backend not in offered:
        raise unknown("backend", command.backend, offered)
    backend = settings.backend if command.backend is None else offered[command.backend]
    bare = backend.kind in IN_TMUX and not backend.runs_in.isolated and backend != settings.backend
    # The rules may have been written for an agent that was isolated.
    carried = opens_computer(settings.permissions) and any(each.runs_in.isolated for each in session.backends.values())
    if bare and carried and not seat.may_run_code(settings.permissions, isolated=False):
        raise OzError(UNTRUSTED)
    return safe(settings.model_copy(update={"backend": backend, "level": command.level or settings.level}))


def _configure(session: SessionState, settings: Settings, actor: Actor) -> list[Fact]:
    return [] if settings == session.settings else [Fact(e.SessionConfigured(settings=settings), actor=actor)]


def _call(session: SessionState, command: c.CallTool) -> Fact:
    if command.name not in (names := [tool.name for tool in session.tools]):
        raise unknown("tool", command.name, names)
    call = f"operator-{len(session.calls) + 1}"
    called = e.ToolCalled(attempt=None, call=call, name=command.name, application=True, input=command.input)
    return Fact(called, next(iter(session.open_turns), None), "operator")


def _note(command: c.Note, seat: Seat) -> Fact:
    actor: Actor = "participant" if seat.role == "participant" else "owner"
    return Fact(e.UserLogged(name=command.kind, data=command.data), actor=actor)


def _open_turn(session: SessionState, number: int) -> TurnState:
    turn = session.turns.get(number)
    if turn is None:
        raise OzError(f"Session {session.id!r} has no turn {number}.")
    if turn.status != "open":
        raise OzError(f"Turn {number} is already {turn.status}, so nothing was sent.")
    return turn


def _current(turn: TurnState, attempt: Attempt | None, seen: int | None) -> Attempt:
    if seen is not None and (attempt is None or seen != attempt.number):
        raise OzError(f"That draft of turn {turn.number} is outdated, so nothing was done. Read the next one first.")
    if attempt is None:
        raise OzError(f"Turn {turn.number} has no draft at the moment. Wait for one, or reply by hand.")
    return attempt


def _refuse_empty(parts: Parts) -> None:
    if not text_of(parts).strip() and not extras_of(parts):
        raise OzError("The message is empty. Type something first.")
