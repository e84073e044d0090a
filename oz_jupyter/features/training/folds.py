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
from oz_jupyter.features.training.state import Practice, Training, TrainingRun, practice_of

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
            training.active_at = event.time
        case ClassTold():
            training.told = body.text
        case ClassPaused():
            if training.paused_at:
                training.pauses.append((training.paused_at, event.time))
                _touch_requests(state, event)
            training.paused_at, training.active_at = event.time if body.on else None, event.time
        case _:
            return
    training.changed = event.seq


def _fold_run(training: Training, session: SessionState, event: Event) -> None:
    body, practice = event.body, practice_of(session)
    training.active_at = event.time if practice else training.active_at
    if isinstance(body, RunJoined):
        _join(training, session, body)
    elif practice is None:
        return
    elif isinstance(body, TurnAsked | TurnAnswered | TurnStopped | TurnMerged) and event.turn:
        _fold_turn(training, session, practice, session.turns[event.turn], event)
        return
    elif isinstance(body, RunBegun):
        practice.run.begun_at = practice.run.begun_at or event.time
    elif isinstance(body, RunVoided):
        practice.run.void, practice.run.trouble = True, body.trouble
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
        training.unchecked.pop((session.id, event.turn), None)
    elif isinstance(body, PermissionDecided) and body.cause == "operator" and event.turn:
        practice.rulings.setdefault(event.turn, body.allowed)
    elif not isinstance(body, SessionEnded):
        return
    elif body.status == "withdrawn":
        for turn in session.turns:
            training.unchecked.pop((session.id, turn), None)
    if practice := practice_of(session):
        practice.run.result, practice.run.changed = None, event.seq
    training.changed = event.seq


def _fold_turn(training: Training, session: SessionState, practice: Practice, turn: TurnState, event: Event) -> None:
    practice.run.changed = event.seq
    if isinstance(event.body, TurnStopped | TurnMerged):
        practice.dropped[turn.number] = (event.time, event.actor)
    elif turn.status == "answered":
        line = practice.run.line_of(session, turn.number)
        if line and line.needs_check(text_of(turn.reply.shown)):
            training.unchecked[session.id, turn.number] = None


def _touch_requests(state: State, event: Event) -> None:
    """A pause has given each waiting tool request of the class more time."""
    for session in (session for run in Training.of(state).runs.values() for session in run.sessions):
        if session.requests.pending:
            state.changed.touch(session.id, event.seq)


def _join(training: Training, session: SessionState, body: RunJoined) -> None:
    if body.run not in training.runs:
        training.runs[body.run] = TrainingRun(body)
        for name in body.seats:
            training.runs_of.setdefault(name, []).append(training.runs[body.run])
    training.runs[body.run].sessions.append(session)
    training.round = max(training.round, body.round or 0)
    session.slices[Practice], session.control.managed = Practice(training.runs[body.run]), True
