"""How the events of training change the state."""

from oz_jupyter.core.events.agents import PermissionDecided
from oz_jupyter.core.events.base import Body, Event
from oz_jupyter.core.events.sessions import SessionEnded
from oz_jupyter.core.events.turns import TurnAnswered, TurnAsked, TurnMerged, TurnStopped
from oz_jupyter.core.parts import text_of
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.core.tables import Folds
from oz_jupyter.features.training.events import (
    ClassArranged,
    ClassInterrupted,
    ClassMoved,
    ClassPaused,
    ClassSeated,
    ClassTold,
    CodeChecked,
    MarkContested,
    MarkSettled,
    RunBegun,
    RunJoined,
    RunVoided,
)
from oz_jupyter.features.training.runs import add_to_run, join_run
from oz_jupyter.features.training.state import Practice, Training, practice_of

folds = Folds()


@folds.on_study(Body)
def _fold(state: State, body: Body, event: Event) -> None:
    if event.session is None:
        _fold_class(state, event)
    elif isinstance(body, RunJoined) or Practice in state.sessions[event.session].slices:
        _fold_run(Training.of(state), state.sessions[event.session], event)


def _fold_class(state: State, event: Event) -> None:
    training = Training.of(state)
    match body := event.body:
        case ClassSeated():
            training.students |= {student.name: student for student in body.students}
        case ClassArranged():
            training.arrangement = body
        case ClassMoved():
            training.lesson = training.runs.get(body.run or 0)
        case ClassInterrupted():
            training.pauses.append((body.since, event.time))
            training.note_activity(event.time)
        case ClassTold():
            training.told = body.text
        case ClassPaused():
            if training.paused_at:
                training.pauses.append((training.paused_at, event.time))
                _touch_requests(state, event)
            training.paused_at = event.time if body.on else None
            training.note_activity(event.time)
        case _:
            return
    training.changed = max(training.changed, event.seq)


def _fold_run(training: Training, session: SessionState, event: Event) -> None:
    if isinstance(event.body, RunJoined):
        session.slices[Practice], session.control.managed = Practice(join_run(training, session, event.body)), True
    practice = Practice.of(session)
    practice.active_at = event.time
    if _fold_practice(training, session, practice, event):
        practice.changed, practice.run.result = event.seq, None
        training.changed = max(training.changed, event.seq)
    add_to_run(training, practice.run, practice)


def _fold_practice(training: Training, session: SessionState, practice: Practice, event: Event) -> bool:
    """Return whether the event changes what the class's pages show."""
    body = event.body
    if isinstance(body, TurnAsked | TurnAnswered | TurnStopped | TurnMerged) and event.turn:
        _fold_turn(training, session, practice, session.turns[event.turn], event)
        return False
    if isinstance(body, RunBegun):
        practice.begun_at = practice.begun_at or event.time
    elif isinstance(body, RunVoided):
        practice.void, practice.trouble = True, body.trouble
    elif isinstance(body, MarkContested) and event.turn:
        practice.contests[event.turn] = body.text
        practice.open_contests.add(event.turn)
    elif isinstance(body, MarkSettled) and event.turn:
        practice.settled[event.turn] = body
        practice.open_contests.discard(event.turn)
    elif isinstance(body, MarkSettled) and body.line:
        practice.settled_lines[body.line] = body
    elif isinstance(body, CodeChecked) and event.turn:
        practice.checks[event.turn] = body
        practice.unchecked.discard(event.turn)
        training.unchecked.pop((session.id, event.turn), None)
    elif isinstance(body, PermissionDecided) and body.cause == "operator" and event.turn:
        practice.rulings.setdefault(event.turn, body.allowed)
    elif not isinstance(body, SessionEnded):
        return isinstance(body, RunJoined)
    elif body.status == "withdrawn":
        for turn in session.turns:
            training.unchecked.pop((session.id, turn), None)
    return True


def _fold_turn(training: Training, session: SessionState, practice: Practice, turn: TurnState, event: Event) -> None:
    practice.changed = event.seq
    if isinstance(event.body, TurnStopped | TurnMerged):
        practice.dropped[turn.number] = (event.time, event.actor)
    elif turn.status == "answered":
        line = practice.run.line_of(session, turn.number)
        if line and line.needs_check(text_of(turn.reply.shown)):
            practice.unchecked.add(turn.number)
            training.unchecked[session.id, turn.number] = None


def _touch_requests(state: State, event: Event) -> None:
    """A pause has given each waiting tool request of the class more time."""
    for session in state.loaded():
        if practice_of(session) and session.requests.pending:
            state.changed.touch(session.id, event.seq)
