"""How a session moves through its steps, by the participant's commands and by itself."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial
from typing import Literal

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import Actor, PendingEvent
from oz_jupyter.core.events.sessions import SessionConfigured, SessionEnded, SessionReset
from oz_jupyter.core.feature import Timer
from oz_jupyter.core.rules import delivery
from oz_jupyter.core.rules.withdrawal import withdraw
from oz_jupyter.core.seats import UNAVAILABLE, Seat
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.tables import Commands
from oz_jupyter.features.language.words import phrase
from oz_jupyter.features.outages.feature import LastOutage
from oz_jupyter.features.procedure.asking import checked_answers, is_shown, mistakes, questions
from oz_jupyter.features.procedure.assignment import block_settings, free_row
from oz_jupyter.features.procedure.commands import HandIn, Proceed, Quit
from oz_jupyter.features.procedure.design.procedure import CLOSING, PRACTICE, ProcedureStep
from oz_jupyter.features.procedure.events import (
    BlockEnded,
    BlockOutcome,
    BlockStarted,
    CodeSubmitted,
    ConsentAnswered,
    DayOpened,
    Deviated,
    FormAnswered,
    FormRetried,
    ParticipantArrived,
    ParticipantLeft,
    RowTaken,
    SessionExcluded,
    StepEntered,
    StepLeft,
    TurnedAway,
    WaitOverran,
)
from oz_jupyter.features.procedure.forms.definition import Form
from oz_jupyter.features.procedure.state import SessionProgress, progress_of

commands = Commands()


_PAUSED = phrase("paused_unsent")

_CLOCK_ERROR = timedelta(seconds=2)
_GRACE = timedelta(days=1)


def move_on(state: State, session: SessionState) -> list[PendingEvent]:
    """Return the events that enter the step which the session is heading for."""
    progress = progress_of(session)
    if progress.heading is None:
        return []
    index = progress.heading + (progress.steps[progress.heading].kind == "reconsent" and session.status == "withdrawn")
    index = next(at for at in range(index, len(progress.steps)) if is_shown(progress, at))
    step = progress.steps[index]
    entered = PendingEvent(StepEntered(index=index, step=step.label))
    if step.kind in CLOSING and session.status == "open":
        return [PendingEvent(SessionEnded(status="completed"))]
    if step.kind != "block" or step.block is None:
        return [entered]
    if progress.row is None and step.block != PRACTICE:
        return [PendingEvent(RowTaken(row=free_row(state, session)))]
    configured = SessionConfigured(settings=block_settings(state, session, step.block))
    return [*([PendingEvent(SessionReset())] if progress.blocks else []), PendingEvent(configured), entered]


def step_timers(session: SessionState, *, watched: bool, absent_since: datetime | None) -> Iterator[Timer]:
    """Yield the timers of the present step. `absent_since` is None while the participant is connected."""
    progress = progress_of(session)
    procedure = progress.design.procedure
    if session.status != "open" or not progress.step or progress.heading is not None or progress.paused_at:
        return
    if progress.deadline:
        yield Timer(progress.deadline, partial(leave_step, session, "timed out", progress.index + 1, "oz"))
    if progress.step.kind == "wait" and progress.entered_at and absent_since is None:
        if watched:
            yield Timer(progress.entered_at, partial(leave_step, session, "ended", progress.index + 1, "oz"))
        elif procedure.waiting_room is not True and not progress.overran:
            overrun = progress.entered_at + timedelta(minutes=procedure.waiting_room)
            yield Timer(overrun, lambda: [PendingEvent(WaitOverran())])
    if (rest := progress.on_break) and not rest.opened:
        yield Timer(rest.opens_at, lambda: [PendingEvent(DayOpened())])
    if absent_since and (at := _given_up_at(session, absent_since)):
        yield Timer(at, lambda: [PendingEvent(SessionEnded(status="abandoned"))])


def _given_up_at(session: SessionState, absent_since: datetime) -> datetime | None:
    progress = progress_of(session)
    procedure = progress.design.procedure
    if progress.between_days:
        if not procedure.days.abandon_days:
            return None
        patience = timedelta(days=procedure.days.abandon_days)
        # They may have come while the server was off, so they get a day with it running.
        return max(
            absent_since + min(patience, _GRACE), *(rest.opens_at + patience for rest in progress.breaks.values())
        )
    # Somebody who was told to come back later, or has only looked at the first page, has not dropped out.
    if procedure.abandon_minutes and progress.arrived_at and progress.touched and not progress.overran:
        since = max(absent_since, LastOutage.of(session).back_at or absent_since)
        return since + timedelta(minutes=procedure.abandon_minutes)
    return None


def attendance(session: SessionState, *, present: bool) -> list[PendingEvent]:
    """Return the event for the participant's coming or going. Before consent, only the first arrival is logged."""
    progress = progress_of(session)
    known = present == progress.present or (progress.arrived_at and not progress.admitted)
    if known or not progress.steps or session.status != "open":
        return []
    return [PendingEvent(ParticipantArrived() if present else ParticipantLeft(), actor="participant")]


def admit(session: SessionState, seat: Seat, *, sending: bool) -> list[PendingEvent]:
    """Refuse what is said in the chat outside a block. Return the event by which a first message starts the block."""
    progress = progress_of(session)
    if not progress.chatting and progress.step:
        if seat.role == "participant":
            raise OzError(phrase("chat_closed"))
        raise OzError(
            f"Session {session.id!r} is at the step {progress.step.label!r}, which has no chat. Wait for the "
            'participant, or use session.proceed(), session.direct("skip") or session.tell().'
        )
    if sending and progress.paused_at:
        raise OzError(_PAUSED)
    return _start(progress) if sending else []


@commands.on(Proceed)
def _proceed(state: State, session: SessionState, seat: Seat, command: Proceed) -> list[PendingEvent]:
    progress, step = progress_of(session), current_step(session, seat)
    actor: Actor = "participant" if seat.role == "participant" else "owner"
    if command.page not in (None, progress.entry) or progress.heading is not None:
        return _late(session, command)
    if progress.paused_at:
        raise OzError(_PAUSED)
    if command.action == "start":
        return _start(progress)
    events, agreed = list[PendingEvent](), command.action == "next"
    if step.kind in ("consent", "reconsent"):
        events.append(PendingEvent(ConsentAnswered(agreed=agreed, again=step.kind == "reconsent"), actor=actor))
        if not agreed:
            refused = [PendingEvent(SessionEnded(status="abandoned"), actor=actor)]
            return events + (refused if step.kind == "consent" else withdraw(state, session, actor))
    elif step.kind == "end" or not agreed or (step.kind == "wait" and seat.role == "participant"):
        raise OzError(UNAVAILABLE if seat.role == "participant" else f"That does not apply at the step {step.label!r}.")
    elif (rest := progress.on_break) and not rest.opened:
        if seat.role == "participant":
            raise OzError(UNAVAILABLE)
        early = Deviated(action="skip", step=step.label, operator=seat.who)
        events += [PendingEvent(early, actor="operator")] if session.purpose == "study" else []
    elif step.form:
        return _answer(session, progress.design.forms[step.form], command, actor)
    elif step.kind == "block":
        events += _start(progress) + (hand_in(session, progress.entry, command))
    if command.answers:
        raise OzError(f"The step {step.label!r} has no questions, so nothing was done.")
    return events + leave_step(session, "submitted", progress.index + 1, actor)


def _answer(session: SessionState, form: Form, command: Proceed, actor: Actor) -> list[PendingEvent]:
    progress = progress_of(session)
    offered = questions(session, progress.index)
    answers = checked_answers(offered, command.answers)
    wrong = mistakes(offered, answers)
    if wrong and len(progress.tries) < form.retries:
        return [PendingEvent(FormRetried(form=form.name, answers=answers), actor=actor)]
    answered = PendingEvent(FormAnswered(form=form.name, answers=answers), actor=actor)
    if not wrong or form.if_wrong == "continue":
        return [answered, *leave_step(session, "submitted", progress.index + 1, actor)]
    away = TurnedAway(ending="screened out" if form.if_wrong == "screen out" else "failed a check")
    ending = (away, SessionExcluded(on=True, reason=away.ending), SessionEnded(status="abandoned"))
    return [answered, *map(PendingEvent, ending)]


def _late(session: SessionState, command: Proceed) -> list[PendingEvent]:
    """From a second tab, a click that crossed a time-out, or a browser that was cut off. Its work is still wanted."""
    progress = progress_of(session)
    index = progress.entries.get(command.page or 0)
    if index is None or command.page is None or session.status == "withdrawn":
        return []
    if command.cells is not None:
        return hand_in(session, command.page, command)
    form = progress.steps[index].form
    if not (form and command.answers) or index in progress.answers:
        return []
    answers = checked_answers(questions(session, index), command.answers)
    return [PendingEvent(FormAnswered(form=form, index=index, answers=answers), actor="participant")]


def hand_in(session: SessionState, entry: int, command: Proceed | HandIn) -> list[PendingEvent]:
    """Return the event that hands in a block's code, if that replaces what it has.

    The work that was typed last counts. Where that is not known, the first real work does.
    """
    progress = progress_of(session)
    block, cells = next((block for block in progress.blocks if block.entry == entry), None), command.cells
    if cells is None or not block or session.status == "withdrawn":
        return []
    if not (block.started_at or block is progress.block):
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
    submitted = CodeSubmitted(entry=entry, source=source, cells=cells, typed_at=command.typed_at)
    return [PendingEvent(submitted, actor="participant")]


def current_step(session: SessionState, seat: Seat) -> ProcedureStep:
    """Return the step that a session is at, or refuse if it has no steps."""
    if (step := progress_of(session).step) is None:
        reason = f"Session {session.id!r} has no steps, since its study.toml had no [design] when it began."
        raise OzError(UNAVAILABLE if seat.role == "participant" else reason)
    return step


def _start(progress: SessionProgress) -> list[PendingEvent]:
    block = progress.block
    return (
        [PendingEvent(BlockStarted(block=block.number), actor="participant")] if block and not block.started_at else []
    )


def leave_step(session: SessionState, outcome: BlockOutcome, to: int, actor: Actor) -> list[PendingEvent]:
    """Return the events that leave the present step, for the one with the index `to`."""
    left, block = PendingEvent(StepLeft(to=to), actor=actor), progress_of(session).block
    if block is None:
        return [left]
    return [*delivery.flush(session), PendingEvent(BlockEnded(block=block.number, outcome=outcome), actor=actor), left]


@commands.on(HandIn)
def _hand_in_late(state: State, session: SessionState, seat: Seat, command: HandIn) -> list[PendingEvent]:
    return [] if session.phase.entry == command.page else hand_in(session, command.page, command)


@commands.on(Quit)
def _quit(state: State, session: SessionState, seat: Seat, command: Quit) -> list[PendingEvent]:
    current_step(session, seat)
    if command.erase:
        return withdraw(state, session, "participant")
    return [PendingEvent(SessionEnded(status="abandoned"), actor="participant")] if session.status == "open" else []
