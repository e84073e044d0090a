"""What each command comes to: the facts to log, or the reason that it is refused."""

from collections.abc import Iterable
from typing import assert_never

from oz_jupyter.model import commands as c
from oz_jupyter.model import delivery, evidence, operating, planning, requests, suggestions, tracking
from oz_jupyter.model import events as e
from oz_jupyter.model.automation import OTHER
from oz_jupyter.model.backend import IN_TMUX, Written
from oz_jupyter.model.backstage import choices
from oz_jupyter.model.canned import Canned
from oz_jupyter.model.composing import check_run
from oz_jupyter.model.errors import OzError, unknown
from oz_jupyter.model.events import Actor, Fact
from oz_jupyter.model.notebook import limit
from oz_jupyter.model.parts import parts_of
from oz_jupyter.model.permissions import opens_computer
from oz_jupyter.model.seats import UNTRUSTED, Seat
from oz_jupyter.model.settings import Settings, change, opening_settings, safe
from oz_jupyter.model.state import SessionState, State
from oz_jupyter.model.version import VERSION


def decide(state: State, seat: Seat, session_id: str, command: c.Command) -> list[Fact]:
    """For a command that `authorise` has let through. A participant may be shown the refusals of theirs."""
    session = state.sessions.get(session_id)
    if isinstance(command, c.Declare):
        return _declare_again(state, session, command) if session else _start(state, command)
    if session is None:
        raise unknown("session", session_id, state.sessions)
    if isinstance(command, c.Move):
        if seat.role != "owner" and seat.session is not None:
            raise OzError("That would change every session, and this link is for one.")
        return [evidence.move(state, session, command.kind, command.level, seat.who)]
    if session.status != "open":
        return _after_the_end(session, command, seat)
    match command:
        case c.Send():
            return _send(state, session, command)
        case c.Stop():
            return _stop(session, command, seat)
        case c.Reply():
            return operating.reply(state, session, command, seat)
        case c.Approve() | c.Reject() | c.Notify() | c.Steer() | c.Halt() | c.Tag() | c.Expand():
            return operating.on_turn(state, session, seat, command)
        case c.Undo():
            return operating.undo(session, command.turn)
        case c.Assign():
            return operating.claim(session, command, seat)
        case c.Pause():
            paused = e.SessionPaused(on=command.on, operator=seat.who)
            return [] if command.on == session.paused else [Fact(paused, actor="operator")]
        case c.SaveCanned():
            return [Fact(e.CannedSaved(operator=seat.who, replies=(Canned(text=command.text),)), actor="operator")]
        case c.Remark():
            return [_remark(session, command, seat)]
        case c.Track():
            return tracking.track(session, command.items)
        case c.Complete():
            return suggestions.ask(session, command)
        case c.Suggest():
            return suggestions.answer(session, command, seat.who)
        case c.RunCell():
            check_run(session.settings, seat)
            return [Fact(e.CellRequested(cell=command.cell, source=command.source), actor="operator")]
        case c.Switch():
            chosen = [key for key in _OUTRANKING if getattr(command, key)]
            live = (*session.live, *chosen) if chosen else ()
            return _configure(session, _switched(state, session, seat, command), live, "operator")
        case c.Permit():
            return [requests.answer(session, seat, command.request, allow=command.allow)]
        case c.CallTool():
            return [_call(session, command)]
        case c.Configure():
            settings, keys = _change(state, session.settings, command.settings), command.settings.keys()
            live = () if keys & _ROUTING else (*session.live, *(keys & set(_OUTRANKING)))
            return _configure(session, settings, live, "owner")
        case c.Reset():
            return [Fact(e.SessionReset(), actor="owner")]
        case c.End():
            return [*delivery.flush(session), Fact(e.SessionEnded(status="completed"), actor="owner")]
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
    shown = live | {post: backend.label for post, backend in session.settings.posts.items()}
    shown["permissions"] = session.settings.permissions.model_dump(mode="json", exclude_defaults=True)
    return {key: shown[key] for key in written if live[key] != asked[key]}


_OUTRANKING = ("level", "backend")
_ROUTING = {"rules", "stages", "promote"}
"""Setting one of these gives them their say again."""
_WITHDRAWAL = Fact(e.SessionEnded(status="withdrawn"), actor="owner")


def _after_the_end(session: SessionState, command: c.Command, seat: Seat) -> list[Fact]:
    withdrawn = session.status == "withdrawn"
    match command:
        case c.End() | c.Stop() | c.Track() | c.Complete():
            return []
        case c.Note() if seat.role == "participant":
            return []
        case c.Remark() if not withdrawn:
            return [_remark(session, command, seat)]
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
    planning.check_manual_waits(state, settings.pacing)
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
    settings = _change(state, session.settings, changed)
    if not changed or session.status != "open":
        return []
    live = tuple(key for key in session.live if key not in changed and not changed.keys() & _ROUTING)
    if "backend" in changed and "stages" not in command.settings and settings.stages:
        live = (*live, "backend")
    return [Fact(e.SessionConfigured(settings=settings, declared=changed, live=live), actor="owner")]


def _change(state: State, settings: Settings, written: Written) -> Settings:
    changed = change(settings, state.design, written)
    planning.check_manual_waits(state, changed.pacing)
    return changed


def _send(state: State, session: SessionState, command: c.Send) -> list[Fact]:
    settings, parts, number = session.settings, parts_of(command.text, command.data), len(session.turns) + 1
    operating.refuse_empty(parts)
    shared, route = limit(command.context, settings.context), planning.route(state, session, command.text)
    asked = e.TurnAsked(
        parts=(*parts, shared) if shared else parts,
        level=session.assigned(route),
        backend=settings.at(session.first_post(route.request if route else OTHER)).name,
        task=settings.task,
    )
    # What a rule had the assistant about to say is overtaken.
    overtaken = [Fact(e.TurnStopped(), turn.number) for turn in session.waiting if not turn.visible]
    plan = [*([route] if route else []), *planning.planned(state, session, number)]
    return [*overtaken, Fact(asked, number, "participant"), *(Fact(body, number) for body in plan)]


def _stop(session: SessionState, command: c.Stop, seat: Seat) -> list[Fact]:
    actor: Actor = "participant" if seat.role == "participant" else "operator"
    turns = [turn for turn in session.open_turns.values() if command.turn in (None, turn.number)]
    return [Fact(e.TurnStopped(), turn.number, actor) for turn in turns if turn.visible or actor == "operator"]


def _remark(session: SessionState, command: c.Remark, seat: Seat) -> Fact:
    if not command.text.strip() and not command.tag:
        raise OzError("The note is empty. Type something first.")
    return Fact(
        e.Remarked(operator=seat.who, tag=command.tag, text=command.text), len(session.turns) or None, "operator"
    )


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
    level = command.level or (settings.level if command.backend else session.declared_level)
    return safe(settings.model_copy(update={"backend": backend, "level": level}))


def _configure(session: SessionState, settings: Settings, live: Iterable[str], actor: Actor) -> list[Fact]:
    configured = e.SessionConfigured(settings=settings, live=tuple(sorted(set(live))))
    routing = settings.rules or settings.stages or settings.promote
    same = settings == session.settings and (configured.live == session.live or not routing)
    return [] if same else [Fact(configured, actor=actor)]


def _call(session: SessionState, command: c.CallTool) -> Fact:
    if command.name not in (names := [tool.name for tool in session.tools]):
        raise unknown("tool", command.name, names)
    call = f"operator-{len(session.calls) + 1}"
    called = e.ToolCalled(attempt=None, call=call, name=command.name, application=True, input=command.input)
    return Fact(called, next(iter(session.open_turns), None), "operator")


def _note(command: c.Note, seat: Seat) -> Fact:
    actor: Actor = "participant" if seat.role == "participant" else "owner"
    return Fact(e.UserLogged(name=command.kind, data=command.data), actor=actor)
