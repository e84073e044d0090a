"""What each command comes to: the facts to log, or the reason that it is refused."""

from collections.abc import Iterable
from typing import assert_never

from oz_jupyter.model import commands as c
from oz_jupyter.model import events as e
from oz_jupyter.model.errors import OzError, unknown
from oz_jupyter.model.events import Actor, Fact
from oz_jupyter.model.events.course import SessionExcluded
from oz_jupyter.model.events.later import Labelled
from oz_jupyter.model.notebook import limit
from oz_jupyter.model.parts import parts_of
from oz_jupyter.model.rules import (
    conducting,
    declaring,
    delivery,
    evidence,
    operating,
    planning,
    requests,
    suggestions,
    tracking,
    withdrawal,
)
from oz_jupyter.model.rules.composing import check_run
from oz_jupyter.model.seats import UNTRUSTED, Seat
from oz_jupyter.model.settings.assistant import ROUTING, Settings, safe
from oz_jupyter.model.settings.automation import OTHER
from oz_jupyter.model.settings.backend import IN_TMUX
from oz_jupyter.model.settings.canned import Canned
from oz_jupyter.model.settings.permissions import opens_computer
from oz_jupyter.model.state.session import SessionState
from oz_jupyter.model.state.study import State
from oz_jupyter.model.training.qualifying import ANSWERING, untrained
from oz_jupyter.model.views.backstage import choices


def decide(state: State, seat: Seat, session_id: str, command: c.Command) -> list[Fact]:
    """For a command that `authorise` has let through. A participant may be shown the refusals of theirs."""
    session = state.sessions.get(session_id)
    if isinstance(command, c.Declare):
        return declaring.declare_again(state, session, command) if session else declaring.start(state, command)
    if session is None:
        raise unknown("session", session_id, state.sessions)
    if isinstance(command, c.Move):
        if seat.role != "owner" and seat.session is not None:
            raise OzError("That would change every session, and this link is for one.")
        return [evidence.move(state, session, command.kind, command.level, seat.who)]
    if session.purpose == "study" and isinstance(command, ANSWERING) and (why := untrained(state, seat)):
        raise OzError(why)
    if isinstance(command, c.Label):
        return _label(session, command)
    if isinstance(command, c.OnCourse):
        return _on_course(state, session, command, seat)
    if isinstance(command, c.Send | c.Track) and command.page not in (None, session.course.entry):
        if isinstance(command, c.Track):
            return []
        raise OzError("That part has ended, so the message was not sent.")
    if isinstance(command, c.Track | c.Complete | c.Note) and seat.role == "participant" and not session.course.working:
        return []
    if session.status != "open":
        return _after_the_end(session, command, seat)
    match command:
        case c.Send() if seat.role == "participant" and len(session.open_turns) >= c.MAX_UNANSWERED:
            raise OzError("Too many messages are waiting for an answer. Wait for one, or press Stop.")
        case c.Send():
            return conducting.admit(session, seat, sending=True) + _send(state, session, command)
        case c.Stop():
            return _stop(session, command, seat)
        case c.Reply():
            return _reply(state, session, command, seat)
        case c.Approve():
            facts = operating.on_turn(state, session, seat, command)
            edited = any(isinstance(fact.body, e.TurnAnswered) and fact.body.decision == "edited" for fact in facts)
            return facts + (conducting.takeover(session, seat, command.turn) if edited else [])
        case c.Reject() | c.Notify() | c.Steer() | c.Halt() | c.Tag() | c.Expand():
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
            conducting.admit(session, seat, sending=False)
            return [Fact(e.CellRequested(cell=command.cell, source=command.source), actor="operator")]
        case c.Switch():
            chosen = [key for key in _OUTRANKING if getattr(command, key)]
            live = (*session.live, *chosen) if chosen else ()
            return _configure(session, _switched(state, session, seat, command), live, seat, "operator")
        case c.Permit():
            return [requests.answer(session, seat, command.request, allow=command.allow)]
        case c.CallTool():
            return [_call(session, command)]
        case c.Configure():
            settings, keys = (
                declaring.change_checked(state, session.settings, command.settings),
                command.settings.keys(),
            )
            live = () if keys & ROUTING else (*session.live, *(keys & set(_OUTRANKING)))
            return _configure(session, settings, live, seat, "owner")
        case c.Reset():
            return [Fact(e.SessionReset(), actor="owner")]
        case c.End():
            return [*delivery.flush(session), Fact(e.SessionEnded(status=command.status), actor="owner")]
        case c.Note():
            return [_note(command, seat)]
        case _:
            assert_never(command)


_OUTRANKING = ("level", "backend")


def _after_the_end(session: SessionState, command: c.Command, seat: Seat) -> list[Fact]:
    withdrawn = session.status == "withdrawn"
    match command:
        case c.End() | c.Stop() | c.Track() | c.Complete():
            return []
        case c.Note() if seat.role == "participant":
            return []
        case c.Remark() if not withdrawn:
            return [_remark(session, command, seat)]
        case c.Note() if not withdrawn:
            return [_note(command, seat)]
        case c.Send():
            raise OzError("This conversation has ended, so the message was not sent.")
    raise OzError(f"Session {session.id!r} has ended. To go on, start another with sitting={session.sitting + 1}.")


def _on_course(state: State, session: SessionState, command: c.OnCourse, seat: Seat) -> list[Fact]:
    match command:
        case c.Proceed():
            return conducting.proceed(state, session, command, seat)
        case c.HandIn():
            return [] if session.course.entry == command.page else conducting.hand_in(session, command.page, command)
        case c.Quit():
            return conducting.quit_(state, session, command, seat)
        case c.Tell():
            return conducting.tell(session, command, seat)
        case c.Direct():
            return conducting.direct(session, command, seat)
        case c.Exclude():
            # A reason may say something about the person, and would outlast the erasure.
            reason = None if session.status == "withdrawn" else command.reason
            excluded = SessionExcluded(on=command.reason is not None, reason=reason)
            same = (excluded.on, reason) == (session.course.excluded, session.course.exclusion)
            return [] if same else [Fact(excluded, actor="owner")]
        case c.Withdraw():
            return withdrawal.withdraw(state, session, "owner")


def _label(session: SessionState, command: c.Label) -> list[Fact]:
    if session.status == "withdrawn" or command.turn not in session.turns:
        raise OzError(f"Session {session.id!r} has no turn {command.turn} to label, or has been withdrawn.")
    same = session.turns[command.turn].labels.get((command.scheme, command.coder)) == command.label
    labelled = Labelled(scheme=command.scheme, coder=command.coder, label=command.label)
    return [] if same else [Fact(labelled, command.turn, "owner")]


def _reply(state: State, session: SessionState, command: c.Reply, seat: Seat) -> list[Fact]:
    conducting.admit(session, seat, sending=False)
    facts = operating.reply(state, session, command, seat)
    number = next(fact.turn for fact in reversed(facts) if fact.turn)
    return facts + conducting.takeover(session, seat, number)


def _send(state: State, session: SessionState, command: c.Send) -> list[Fact]:
    settings, parts, number = session.settings, parts_of(command.text, command.data), session.last_turn + 1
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
        e.Remarked(operator=seat.who, tag=command.tag, text=command.text), session.last_turn or None, "operator"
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


def _configure(session: SessionState, settings: Settings, live: Iterable[str], seat: Seat, actor: Actor) -> list[Fact]:
    keys = {key for key, value in settings if value != getattr(session.settings, key)}
    configured = e.SessionConfigured(settings=settings, live=tuple(sorted(set(live))), tweaked=tuple(sorted(keys)))
    routing = settings.rules or settings.stages or settings.promote
    if not keys and (configured.live == session.live or not routing):
        return []
    if settings.stages and "backend" in set(configured.live) - set(session.live):
        keys.add("stages")
    return [Fact(configured, actor=actor), *conducting.override(session, seat, keys)]


def _call(session: SessionState, command: c.CallTool) -> Fact:
    if command.name not in (names := [tool.name for tool in session.tools]):
        raise unknown("tool", command.name, names)
    call = f"operator-{len(session.calls) + 1}"
    called = e.ToolCalled(attempt=None, call=call, name=command.name, application=True, input=command.input)
    return Fact(called, next(iter(session.open_turns), None), "operator")


def _note(command: c.Note, seat: Seat) -> Fact:
    actor: Actor = "participant" if seat.role == "participant" else "owner"
    return Fact(e.UserLogged(name=command.kind, data=command.data), actor=actor)
