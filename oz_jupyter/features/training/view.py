"""What a student's page and the instructor's board are sent. A run's key is in neither until that run is over."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from typing import Literal

from oz_jupyter.core.record import Record
from oz_jupyter.features.training.classroom import rooms_now
from oz_jupyter.features.training.events import ClassRole, Student
from oz_jupyter.features.training.marking import result_of
from oz_jupyter.features.training.results import Mark, Result
from oz_jupyter.features.training.scenario import Scenario
from oz_jupyter.features.training.state import Training, TrainingRun, asked_turns


class RunView(Record):
    """A run as its student sees it."""

    number: int
    drill: str | None
    title: str
    brief: str
    credit: str
    rules: list[str]
    seconds: float
    pass_mark: float
    role: ClassRole
    room: int | None
    others: dict[str, ClassRole]
    begun: bool
    over: bool
    waiting_since: datetime | None
    """When the oldest unanswered message came, less pauses. Only the operator is told."""
    result: Result | None
    """The operator's, once it is over."""
    sessions: list[str]


class Station(Record):
    """All that a student's page shows."""

    type: Literal["station"] = "station"
    now: datetime
    name: str
    room: int | None
    absent: bool
    paused: bool
    told: str
    trouble: str | None
    """Why Oz could not go on with their last drill."""
    runs: list[RunView]


class StudentPlace(Record):
    """One student on the instructor's board."""

    name: str
    room: int | None
    online: bool
    absent: bool
    role: ClassRole | None
    doing: str
    session: str | None
    """To look in on, with the others of its run."""
    run: int | None
    waiting_since: datetime | None
    trouble: str | None
    score: float | None
    to_judge: int
    passed: bool


class Finished(Record):
    """An attempt that has marks. The board asks for those when it shows them, and again after `changed` moves."""

    run: int
    changed: int
    student: str
    drill: str
    score: float | None
    passed: bool
    to_judge: int


class Contest(Record):
    """A mark that a student disputes."""

    student: str
    drill: str
    mark: Mark


class Offer(Record):
    """A drill that the instructor can start."""

    name: str
    title: str
    difficulty: str


class Board(Record):
    """All that the instructor's board shows."""

    type: Literal["board"] = "board"
    now: datetime
    warning: str | None
    round: int
    paused: bool
    told: str
    places: list[StudentPlace]
    contests: list[Contest]
    finished: list[Finished]
    drills: list[Offer]
    mistakes: list[str]
    """Why a scenario file is not among the drills."""


def station(training: Training, name: str, now: datetime) -> Station:
    """Return what a student's page shows."""
    own = training.runs_of.get(name, [])
    runs = (run for run in own if (run.begun_at and not run.void) or not run.over)
    return Station(
        now=now,
        name=name,
        room=rooms_now(training)[name],
        absent=training.students[name].absent,
        paused=training.paused_at is not None,
        told=training.told,
        trouble=own[-1].trouble if own else None,
        runs=[_run_view(training, run, run.scenario, name) for run in runs if run.scenario],
    )


def board(
    training: Training,
    online: Collection[str],
    drills: Sequence[Offer],
    mistakes: Sequence[str],
    warning: str | None,
    now: datetime,
) -> Board:
    """Return what the instructor's board shows."""
    results = [(run, result) for run in training.runs.values() if (result := result_of(training, run)) and result.marks]
    rooms = rooms_now(training)
    return Board(
        now=now,
        warning=warning,
        round=training.round,
        paused=training.paused_at is not None,
        told=training.told,
        places=[
            _place(training, student, rooms[name], online=name in online) for name, student in training.students.items()
        ],
        contests=[
            Contest(student=run.trainee, drill=_title(run), mark=mark)
            for run, result in results
            for mark in result.marks
            if mark.contest_open
        ],
        finished=[
            Finished(
                run=run.terms.run,
                changed=run.changed,
                student=run.trainee,
                drill=_title(run),
                score=result.score,
                passed=result.passed,
                to_judge=result.to_judge,
            )
            for run, result in results
        ],
        drills=list(drills),
        mistakes=list(mistakes),
    )


def _run_view(training: Training, run: TrainingRun, scenario: Scenario, name: str) -> RunView:
    role = run.terms.seats[name]
    return RunView(
        number=run.terms.run,
        drill=run.terms.drill,
        title=scenario.title,
        brief=scenario.brief,
        credit=scenario.credit,
        rules=list(scenario.rules),
        seconds=scenario.seconds,
        pass_mark=scenario.pass_mark,
        role=role,
        room=run.terms.room,
        others={other: part for other, part in run.terms.seats.items() if other != name},
        begun=run.begun_at is not None,
        over=run.over,
        result=result_of(training, run) if role == "operator" else None,
        waiting_since=_less_pauses(training, waits[0][0]) if role == "operator" and (waits := _waits(run)) else None,
        sessions=[session.id for session in run.sessions],
    )


def _place(training: Training, student: Student, room: int | None, *, online: bool) -> StudentPlace:
    run, own = training.current(student.name), training.runs_of.get(student.name, [])
    results = (result_of(training, earlier) for earlier in reversed(own) if earlier.trainee == student.name)
    last, role = next(filter(None, results), None), run and run.terms.seats[student.name]
    sessions = run.sessions if run and role == "operator" else []
    waits = _waits(run) if run and sessions else []
    agents = (
        agent for session in sessions for agent in session.pool.agents.values() if agent.status in ("failed", "waiting")
    )
    return StudentPlace(
        name=student.name,
        room=room,
        online=online,
        absent=student.absent,
        role=role,
        doing=_doing(run) if run else "",
        session=waits[0][1] if waits else run.sessions[0].id if run else None,
        run=run.terms.run if run else None,
        waiting_since=_less_pauses(training, waits[0][0]) if waits else None,
        trouble=next((agent.reason for agent in agents), own[-1].trouble if own else None),
        score=last.score if last else None,
        to_judge=last.to_judge if last else 0,
        passed=bool(last and last.passed),
    )


def _waits(run: TrainingRun) -> list[tuple[datetime, str]]:
    """Return when each unanswered message came, with its session, oldest first."""
    return sorted((turn.asked_at, session.id) for session in run.sessions for turn in session.waiting if turn.asked_at)


def _title(run: TrainingRun) -> str:
    return run.terms.drill or f"round {run.terms.round}"


def _less_pauses(training: Training, since: datetime) -> datetime:
    return since + timedelta(seconds=training.paused_s(since))


def _doing(run: TrainingRun) -> str:
    done = sum(turn.status != "open" for session in run.sessions for turn in asked_turns(session))
    if run.terms.drill is None or run.scenario is None:
        return f"round {run.terms.round}, {done} answered"
    total = len(run.scenario.turns) or run.scenario.messages
    return f"{run.terms.drill}, {f'{done} of {total}' if run.begun_at else 'not started'}"
