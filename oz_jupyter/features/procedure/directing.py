"""How the researcher steps in: directions, asides to the participant, and exclusions."""

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.events.sessions import SessionEnded
from oz_jupyter.core.rules import delivery
from oz_jupyter.core.seats import UNAVAILABLE, Seat
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.tables import Commands
from oz_jupyter.features.language.words import phrase
from oz_jupyter.features.procedure.asking import is_shown
from oz_jupyter.features.procedure.commands import Direct, Exclude, Tell
from oz_jupyter.features.procedure.events import AsideSaid, Deviated, Direction, SessionExcluded
from oz_jupyter.features.procedure.state import SessionProgress, progress_of
from oz_jupyter.features.procedure.steps import current_step, leave_step

commands = Commands()


@commands.on(Direct)
def _direct(state: State, session: SessionState, seat: Seat, command: Direct) -> list[PendingEvent]:
    progress, step, action = progress_of(session), current_step(session, seat), command.action
    if command.page not in (None, progress.entry) or progress.heading is not None:
        raise OzError(f"The participant has moved on to {step.label!r}, so nothing was done.")
    if action not in directions(session):
        able = ", ".join(directions(session)) or "nothing"
        raise OzError(f"You cannot {action} at the step {step.label!r} just now. You can: {able}.")
    if (action == "extend") != (command.minutes is not None):
        raise OzError('minutes goes with "extend", as in session.direct("extend", minutes=5).')
    noted = Deviated(
        action=action, step=step.label, operator=seat.who, minutes=command.minutes, reason=command.reason or None
    )
    events = [PendingEvent(noted, actor="operator")]
    if action == "skip":
        return events + leave_step(session, "skipped", progress.index + 1, "operator")
    if action in ("repeat", "back"):
        return events + leave_step(
            session, "repeated", progress.index if action == "repeat" else _earlier(progress)[-1], "operator"
        )
    if action == "stop":
        return [*events, *delivery.flush(session), PendingEvent(SessionEnded(status="abandoned"), actor="operator")]
    return events


def directions(session: SessionState) -> list[Direction]:
    """Return what the researcher can do at a session's present step."""
    progress = progress_of(session)
    if progress.step is None or progress.step.kind == "end" or session.status == "withdrawn":
        return []
    if session.status != "open":
        return ["skip"]
    able: dict[Direction, object] = {
        "pause": not progress.paused_at,
        "resume": progress.paused_at,
        "extend": progress.block and progress.block.limit_s,
        "skip": True,
        "repeat": progress.step.kind in ("block", "form"),
        "back": _earlier(progress),
        "stop": True,
    }
    return [action for action, possible in able.items() if possible]


@commands.on(Tell)
def _tell(state: State, session: SessionState, seat: Seat, command: Tell) -> list[PendingEvent]:
    progress, own = progress_of(session), seat.role == "participant"
    if session.status == "withdrawn" or (own and not may_tell(session)):
        raise OzError(UNAVAILABLE if own else f"Session {session.id!r} was withdrawn, so nothing more is kept of it.")
    if not command.text.strip():
        raise OzError(phrase("message_empty"))
    if own and sum(aside.body.operator is None for aside in progress.asides) >= 200:
        raise OzError(phrase("too_many_asides"))
    said = AsideSaid(operator=None if own else seat.who, text=command.text)
    return [PendingEvent(said, actor="participant" if own else "operator")]


def may_tell(session: SessionState) -> bool:
    """Return whether the participant can write to the researcher."""
    progress = progress_of(session)
    return progress.admitted and session.status != "withdrawn" and bool(progress.steps or progress.asides)


def _earlier(progress: SessionProgress) -> list[int]:
    steps = enumerate(progress.steps[: progress.index])
    return [at for at, step in steps if step.kind in ("block", "form") and is_shown(progress, at)]


@commands.on(Exclude)
def _exclude(state: State, session: SessionState, seat: Seat, command: Exclude) -> list[PendingEvent]:
    # A reason may say something about the person, and would outlast the erasure.
    progress, reason = progress_of(session), None if session.status == "withdrawn" else command.reason
    excluded = SessionExcluded(on=command.reason is not None, reason=reason)
    same = (excluded.on, reason) == (progress.excluded, progress.exclusion)
    return [] if same else [PendingEvent(excluded, actor="owner")]
