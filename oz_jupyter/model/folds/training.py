"""How the events of training change the state."""

from datetime import datetime

from oz_jupyter.model.events import (
    Event,
    PermissionDecided,
    SessionEnded,
    TurnAnswered,
    TurnAsked,
    TurnMerged,
    TurnStopped,
)
from oz_jupyter.model.events import training as x
from oz_jupyter.model.parts import text_of
from oz_jupyter.model.state.session import SessionState
from oz_jupyter.model.state.study import State
from oz_jupyter.model.state.training import Practice, Run, Training
from oz_jupyter.model.state.turn import TurnState


def fold_class(state: State, event: Event) -> None:
    training = state.training
    match body := event.body:
        case x.ClassSeated():
            training.students |= {each.name: each for each in body.students}
        case x.ClassArranged():
            training.arrangement = body
        case x.ClassMoved():
            training.lesson = training.runs.get(body.run or 0)
        case x.ClassInterrupted():
            training.pauses.append((body.since, event.time))
            training.active_at = event.time
        case x.ClassTold():
            training.told = body.text
        case x.ClassPaused():
            if training.paused_at:
                training.pauses.append((training.paused_at, event.time))
                _extend_requests(state, training.paused_at, event)
            training.paused_at, training.active_at = event.time if body.on else None, event.time
        case _:
            return
    training.changed = event.seq


def fold_run(training: Training, session: SessionState, event: Event) -> None:
    body, practice = event.body, session.practice
    training.active_at = event.time if practice else training.active_at
    if isinstance(body, x.RunJoined):
        _join(training, session, body)
    elif practice is None:
        return
    elif isinstance(body, TurnAsked | TurnAnswered | TurnStopped | TurnMerged) and event.turn:
        _fold_turn(training, session, practice, session.turns[event.turn], event)
        return
    elif isinstance(body, x.RunBegun):
        practice.run.begun_at = practice.run.begun_at or event.time
    elif isinstance(body, x.RunVoided):
        practice.run.void, practice.run.trouble = True, body.trouble
    elif isinstance(body, x.MarkContested) and event.turn:
        practice.contests[event.turn] = body.text
        practice.open_contests.add(event.turn)
    elif isinstance(body, x.MarkSettled) and event.turn:
        practice.settled[event.turn] = body
        practice.open_contests.discard(event.turn)
    elif isinstance(body, x.MarkSettled) and body.line:
        practice.settled_lines[body.line] = body
    elif isinstance(body, x.CodeChecked) and event.turn:
        practice.checks[event.turn] = body
        training.unchecked.pop((session.id, event.turn), None)
    elif isinstance(body, PermissionDecided) and body.cause == "operator" and event.turn:
        practice.rulings.setdefault(event.turn, body.allowed)
    elif not isinstance(body, SessionEnded):
        return
    elif body.status == "withdrawn":
        practice.run.terms = practice.run.terms.model_copy(update={"scenario": None})
        practice.run.trouble, session.practice = None, Practice(practice.run)
        for turn in session.turns:
            training.unchecked.pop((session.id, turn), None)
    if session.practice:
        session.practice.run.result, session.practice.run.changed = None, event.seq
    training.changed = event.seq


def _fold_turn(training: Training, session: SessionState, practice: Practice, turn: TurnState, event: Event) -> None:
    practice.run.changed = event.seq
    if isinstance(event.body, TurnStopped | TurnMerged):
        practice.dropped[turn.number] = (event.time, event.actor)
    elif turn.status == "answered":
        line = practice.run.line_of(session, turn.number)
        if line and line.needs_check(text_of(turn.shown)):
            training.unchecked[session.id, turn.number] = None


def _extend_requests(state: State, paused_at: datetime, event: Event) -> None:
    """Give each tool request of the class the time that it waited during a pause."""
    for session in (session for run in state.training.runs.values() for session in run.sessions):
        for number, pending in session.pending.items():
            assert session.practice
            paused_s = session.practice.paused_s
            paused_s[number] = paused_s.get(number, 0) + (event.time - max(paused_at, pending.since)).total_seconds()
            state.changed.touch(session.id, event.seq)


def _join(training: Training, session: SessionState, body: x.RunJoined) -> None:
    if body.run not in training.runs:
        training.runs[body.run] = Run(body)
        for name in body.seats:
            training.runs_of.setdefault(name, []).append(training.runs[body.run])
    training.runs[body.run].sessions.append(session)
    training.round = max(training.round, body.round or 0)
    session.practice = Practice(training.runs[body.run])
