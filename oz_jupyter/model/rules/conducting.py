"""How a session moves through its steps: by the participant, by the researcher, and by itself."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial
from typing import Literal

from oz_jupyter.model import commands as c
from oz_jupyter.model.design.forms import checked_answers
from oz_jupyter.model.design.procedure import CLOSING, PRACTICE, Step
from oz_jupyter.model.errors import OzError
from oz_jupyter.model.events import Actor, Fact, SessionConfigured, SessionEnded, SessionReset
from oz_jupyter.model.events import course as k
from oz_jupyter.model.rules import allocating, delivery
from oz_jupyter.model.rules.schedule import Due
from oz_jupyter.model.rules.withdrawal import withdraw
from oz_jupyter.model.seats import UNAVAILABLE, Seat
from oz_jupyter.model.state.course import Course
from oz_jupyter.model.state.session import SessionState
from oz_jupyter.model.state.study import State

_PAUSED = "The session is paused, so that was not sent. Try again when it carries on."

_CLOCK_ERROR = timedelta(seconds=2)


def move_on(state: State, session: SessionState) -> list[Fact]:
    """Enters the step that the session is heading for. Applied after every change, like `drafting.next_step`."""
    course = session.course
    if course.heading is None:
        return []
    index = course.heading + (course.steps[course.heading].kind == "reconsent" and session.status == "withdrawn")
    step = course.steps[index]
    entered = Fact(k.StepEntered(index=index, step=step.label))
    if step.kind in CLOSING and session.status == "open":
        return [Fact(SessionEnded(status="completed"))]
    if step.kind != "block" or step.block is None:
        return [entered]
    if course.row is None and step.block != PRACTICE:
        return [Fact(k.RowTaken(row=allocating.free_row(state, session)))]
    configured = SessionConfigured(settings=allocating.block_settings(state, session, step.block))
    return [*([Fact(SessionReset())] if course.blocks else []), Fact(configured), entered]


def due(session: SessionState, *, watched: bool, absent_since: datetime | None) -> Iterator[Due]:
    """`absent_since` is None while one of the participant's panels is connected."""
    course, procedure = session.course, session.course.design.procedure
    if session.status != "open" or not course.step or course.heading is not None or course.paused_at:
        return
    if course.deadline:
        yield course.deadline, partial(_leave, session, "timed out", course.index + 1, "oz")
    if course.step.kind == "wait" and course.entered_at and absent_since is None:
        if watched:
            yield course.entered_at, partial(_leave, session, "ended", course.index + 1, "oz")
        elif procedure.waiting_room is not True and not course.overran:
            yield course.entered_at + timedelta(minutes=procedure.waiting_room), lambda: [Fact(k.WaitOverran())]
    # Somebody who was told to come back later, or has only looked at the first page, has not dropped out.
    if procedure.abandon_minutes and absent_since and course.arrived_at and course.touched and not course.overran:
        gone = SessionEnded(status="abandoned")
        yield (
            max(absent_since, course.back_at or absent_since) + timedelta(minutes=procedure.abandon_minutes),
            lambda: [Fact(gone)],
        )


def attendance(session: SessionState, *, present: bool) -> list[Fact]:
    """Before consent, only the first arrival."""
    course = session.course
    known = present == course.present or (course.arrived_at and not course.admitted)
    if known or not course.steps or session.status != "open":
        return []
    return [Fact(k.ParticipantArrived() if present else k.ParticipantLeft(), actor="participant")]


def admit(session: SessionState, seat: Seat, *, sending: bool) -> list[Fact]:
    """For anything said in the chat, which exists only in a block. A first message starts that."""
    course = session.course
    if not course.chatting and course.step:
        if seat.role == "participant":
            raise OzError("The chat is closed just now, so the message was not sent.")
        raise OzError(
            f"Session {session.id!r} is at the step {course.step.label!r}, which has no chat. Wait for the "
            'participant, or use session.proceed(), session.direct("skip") or session.tell().'
        )
    if sending and course.paused_at:
        raise OzError(_PAUSED)
    return _start(course) if sending else []


def proceed(state: State, session: SessionState, command: c.Proceed, seat: Seat) -> list[Fact]:
    course, step = session.course, _step(session, seat)
    actor: Actor = "participant" if seat.role == "participant" else "owner"
    if command.page not in (None, course.entry) or course.heading is not None:
        return _late(session, command)
    if course.paused_at:
        raise OzError(_PAUSED)
    if command.action == "start":
        return _start(course)
    facts, agreed = list[Fact](), command.action == "next"
    if step.kind in ("consent", "reconsent"):
        facts.append(Fact(k.ConsentAnswered(agreed=agreed, again=step.kind == "reconsent"), actor=actor))
        if not agreed:
            refused = [Fact(SessionEnded(status="abandoned"), actor=actor)]
            return facts + (refused if step.kind == "consent" else withdraw(state, session, actor))
    elif step.kind == "end" or not agreed or (step.kind == "wait" and seat.role == "participant"):
        raise OzError(UNAVAILABLE if seat.role == "participant" else f"That does not apply at the step {step.label!r}.")
    elif step.form:
        answers = checked_answers(course.design.forms[step.form], command.answers)
        facts.append(Fact(k.FormAnswered(form=step.form, answers=answers), actor=actor))
    elif step.kind == "block":
        facts += _start(course) + (hand_in(session, course.entry, command))
    if command.answers and not step.form:
        raise OzError(f"The step {step.label!r} has no questions, so nothing was done.")
    return facts + _leave(session, "submitted", course.index + 1, actor)


def _late(session: SessionState, command: c.Proceed) -> list[Fact]:
    """From a second tab, a click that crossed a time-out, or a browser that was cut off. Its work is still wanted."""
    course, index = session.course, session.course.entries.get(command.page or 0)
    if index is None or command.page is None or session.status == "withdrawn":
        return []
    if command.cells is not None:
        return hand_in(session, command.page, command)
    form = course.steps[index].form
    if not (form and command.answers) or index in course.answers:
        return []
    answers = checked_answers(course.design.forms[form], command.answers)
    return [Fact(k.FormAnswered(form=form, index=index, answers=answers), actor="participant")]


def hand_in(session: SessionState, entry: int, command: c.Proceed | c.HandIn) -> list[Fact]:
    """The work that was typed last counts. Where that is not known, the first real work does."""
    block, cells = next((each for each in session.course.blocks if each.entry == entry), None), command.cells
    if cells is None or not block or session.status == "withdrawn":
        return []
    if not (block.started_at or block is session.course.block):
        return []
    if held := block.code:
        if cells == held.cells or (block.task and block.task.unchanged(cells)):
            return []
        if command.typed_at and held.typed_at and not block.lacks_work:
            in_time = block.ended_at is None or command.typed_at <= block.ended_at + _CLOCK_ERROR
            replaces = command.typed_at > held.typed_at and (in_time or held.source == "log")
        else:
            replaces = block.lacks_work or held.source == "log"
        if not replaces:
            return []
    late = block.code.source == "log" if block.code else block.tests is not None
    source: Literal["log", "late", "participant"] = "log" if command.from_log else "late" if late else "participant"
    return [
        Fact(k.CodeSubmitted(entry=entry, source=source, cells=cells, typed_at=command.typed_at), actor="participant")
    ]


def quit_(state: State, session: SessionState, command: c.Quit, seat: Seat) -> list[Fact]:
    _step(session, seat)
    if command.erase:
        return withdraw(state, session, "participant")
    return [Fact(SessionEnded(status="abandoned"), actor="participant")] if session.status == "open" else []


def direct(session: SessionState, command: c.Direct, seat: Seat) -> list[Fact]:
    course, step, action = session.course, _step(session, seat), command.action
    if command.page not in (None, course.entry) or course.heading is not None:
        raise OzError(f"The participant has moved on to {step.label!r}, so nothing was done.")
    if action not in directions(session):
        able = ", ".join(directions(session)) or "nothing"
        raise OzError(f"You cannot {action} at the step {step.label!r} just now. You can: {able}.")
    if (action == "extend") != (command.minutes is not None):
        raise OzError('minutes goes with "extend", as in session.direct("extend", minutes=5).')
    noted = k.Deviated(
        action=action, step=step.label, operator=seat.who, minutes=command.minutes, reason=command.reason or None
    )
    facts = [Fact(noted, actor="operator")]
    if action == "skip":
        return facts + _leave(session, "skipped", course.index + 1, "operator")
    if action in ("repeat", "back"):
        return facts + _leave(
            session, "repeated", course.index if action == "repeat" else _earlier(course)[-1], "operator"
        )
    if action == "stop":
        return [*facts, *delivery.flush(session), Fact(SessionEnded(status="abandoned"), actor="operator")]
    return facts


def directions(session: SessionState) -> list[k.Direction]:
    course = session.course
    if course.step is None or course.step.kind == "end" or session.status == "withdrawn":
        return []
    if session.status != "open":
        return ["skip"]
    able: dict[k.Direction, object] = {
        "pause": not course.paused_at,
        "resume": course.paused_at,
        "extend": course.block and course.block.limit_s,
        "skip": True,
        "repeat": course.step.kind in ("block", "form"),
        "back": _earlier(course),
        "stop": True,
    }
    return [action for action, possible in able.items() if possible]


def override(session: SessionState, seat: Seat, keys: set[str]) -> list[Fact]:
    """Log a live change as a deviation, if it is to a setting that the conditions vary."""
    course = session.course
    if not course.step or not (overridden := tuple(sorted(keys & course.varied))):
        return []
    noted = k.Deviated(action="override", step=course.step.label, operator=seat.who, keys=overridden)
    return [Fact(noted, actor="operator")]


def takeover(session: SessionState, seat: Seat, number: int) -> list[Fact]:
    """Log a person's words as a deviation, if the design has that turn answered automatically."""
    step, turn = session.course.step, session.turns.get(number)
    backend = session.first_backend(turn) if turn else session.settings.backend
    if not step or session.assigned(turn.route if turn else None) != "auto" or backend.kind == "human":
        return []
    return [Fact(k.Deviated(action="takeover", step=step.label, operator=seat.who), number, "operator")]


def tell(session: SessionState, command: c.Tell, seat: Seat) -> list[Fact]:
    course, own = session.course, seat.role == "participant"
    if session.status == "withdrawn" or (own and not may_tell(session)):
        raise OzError(UNAVAILABLE if own else f"Session {session.id!r} was withdrawn, so nothing more is kept of it.")
    if not command.text.strip():
        raise OzError("The message is empty. Type something first.")
    if own and sum(each.body.operator is None for each in course.asides) >= 200:
        raise OzError("That is too many messages to the researcher.")
    said = k.AsideSaid(operator=None if own else seat.who, text=command.text)
    return [Fact(said, actor="participant" if own else "operator")]


def may_tell(session: SessionState) -> bool:
    course = session.course
    return course.admitted and session.status != "withdrawn" and bool(course.steps or course.asides)


def _step(session: SessionState, seat: Seat) -> Step:
    if session.course.step is None:
        raise OzError(
            UNAVAILABLE
            if seat.role == "participant"
            else f"Session {session.id!r} has no steps, since its study.toml had no [design] when it began."
        )
    return session.course.step


def _earlier(course: Course) -> list[int]:
    return [at for at, step in enumerate(course.steps[: course.index]) if step.kind in ("block", "form")]


def _start(course: Course) -> list[Fact]:
    block = course.block
    return [Fact(k.BlockStarted(block=block.number), actor="participant")] if block and not block.started_at else []


def _leave(session: SessionState, outcome: k.BlockOutcome, to: int, actor: Actor) -> list[Fact]:
    left, block = Fact(k.StepLeft(to=to), actor=actor), session.course.block
    if block is None:
        return [left]
    return [*delivery.flush(session), Fact(k.BlockEnded(block=block.number, outcome=outcome), actor=actor), left]
