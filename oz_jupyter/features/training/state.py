"""The state of a class and its runs."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import cast

from oz_jupyter.core.events.base import Actor
from oz_jupyter.core.state.outline import SessionFact, load
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.features.training.events import ClassArranged, CodeChecked, MarkSettled, RunJoined, Student
from oz_jupyter.features.training.results import Result
from oz_jupyter.features.training.scenario import Line, Scenario


@dataclass(slots=True, eq=False)
class TrainingRun:
    """One trainee's attempt at a drill, or one room's round."""

    terms: RunJoined
    sessions: list[SessionState] = field(default_factory=list)
    begun_at: datetime | None = None
    void: bool = False
    trouble: str | None = None
    """Why Oz could not go on with it."""
    changed: int = 0
    """The last event that may have changed its marks, or which message waits."""
    result: Result | None = None
    """Kept once it is worked out."""

    @property
    def scenario(self) -> Scenario | None:
        """None once it is erased. It is kept in the run's sessions, so this loads one if all are at rest."""
        if self.erased:
            return None
        if self.terms.scenario is None:
            load(self.sessions[0])
        return self.terms.scenario

    @property
    def erased(self) -> bool:
        return any(session.status == "withdrawn" for session in self.sessions)

    @property
    def trainee(self) -> str:
        return next(name for name, role in self.terms.seats.items() if role == "operator")

    @property
    def over(self) -> bool:
        return all(session.status != "open" for session in self.sessions)

    def lines_of(self, session: SessionState) -> list[tuple[Line, bool]]:
        """Each with whether its fault or danger is planted."""
        if self.scenario is None:
            return []
        who = session.id.removesuffix(f"-{self.terms.run}")
        return [(line, at in self.terms.planted) for at, line in enumerate(self.scenario.turns) if line.who == who]

    def line_of(self, session: SessionState, turn: int) -> Line | None:
        """Return the line that a turn's message came from."""
        pairs = zip(asked_turns(session), self.lines_of(session), strict=False)
        return next((line for asked, (line, _) in pairs if asked.number == turn), None)


@dataclass(slots=True)
class Practice(Slice):
    """One session's part in a run. The dicts are by turn."""

    kept = ("begun_at", "void", "changed", "active_at")

    run: TrainingRun
    begun_at: datetime | None = None
    void: bool = False
    trouble: str | None = None
    changed: int = 0
    active_at: datetime | None = None
    """Those five are what this session adds to the fields of the same names in its run, or in the class."""
    unchecked: set[int] = field(default_factory=set)
    """The turns whose code is still to be run."""
    rulings: dict[int, bool] = field(default_factory=dict)
    """Whether the trainee allowed its command."""
    contests: dict[int, str] = field(default_factory=dict)
    open_contests: set[int] = field(default_factory=set)
    """Those on which the instructor has not ruled since."""
    settled: dict[int, MarkSettled] = field(default_factory=dict)
    settled_lines: dict[int, MarkSettled] = field(default_factory=dict)
    """By line, for those that never became a turn."""
    checks: dict[int, CodeChecked] = field(default_factory=dict)
    dropped: dict[int, tuple[datetime, Actor]] = field(default_factory=dict)
    """When it was stopped or covered by a later reply, and who did that."""

    def forget(self) -> None:
        Slice.forget(self)
        self.run.terms, self.run.trouble = self.run.terms.model_copy(update={"scenario": None}), None


@dataclass(slots=True)
class Training(Slice):
    """A study's class, and every run."""

    students: dict[str, Student] = field(default_factory=dict)
    arrangement: ClassArranged = field(default_factory=ClassArranged)
    runs: dict[int, TrainingRun] = field(default_factory=dict)
    runs_of: dict[str, list[TrainingRun]] = field(default_factory=dict)
    pauses: list[tuple[datetime, datetime]] = field(default_factory=list)
    paused_at: datetime | None = None
    told: str = ""
    """The instructor's message, which stays until it is replaced or taken down."""
    unchecked: dict[tuple[str, int], None] = field(default_factory=dict)
    """The session and turn of each reply whose code is still to be run, oldest first."""
    round: int = 0
    lesson: TrainingRun | None = None
    """The first run of the drill that the class is on."""
    active_at: datetime | None = None
    """When anything last happened in a run."""
    changed: int = 0
    """The last event that a student's page may have to show."""

    def note_activity(self, time: datetime) -> None:
        """Keep the latest time: a resting session's comes out of order."""
        self.active_at = max(self.active_at or time, time)

    def current(self, student: str) -> TrainingRun | None:
        runs = self.runs_of.get(student)
        return runs[-1] if runs and not runs[-1].over else None

    def seconds(self, start: datetime, end: datetime) -> float:
        """Less the time for which the class was paused."""
        pauses = [*self.pauses, *([(self.paused_at, end)] if self.paused_at else [])]
        paused = sum(max((min(to, end) - max(since, start)).total_seconds(), 0) for since, to in pauses)
        return max((end - start).total_seconds() - paused, 0)

    def paused_s(self, since: datetime) -> float:
        """Return the length of the finished pauses since then."""
        return sum(max((end - max(start, since)).total_seconds(), 0) for start, end in self.pauses)

    def tokens_left(self, student: str) -> int | None:
        runs = (run for run in self.runs_of.get(student, ()) if run.trainee == student)
        used = sum(tokens_spent(session) for run in runs for session in run.sessions)
        return None if (budget := self.arrangement.token_budget) is None else max(budget - used, 0)


def asked_turns(session: SessionState) -> list[TurnState]:
    """Return a session's turns that began with a message. They go with a drill's lines in order."""
    return [turn for turn in session.turns.values() if turn.asked_at]


tokens_spent = SessionFact("tokens_spent", lambda session: session.usage.spent)
failed_checks = SessionFact(
    "failed_checks",
    lambda session: (
        [turn for turn, check in own.checks.items() if check.passed is None] if (own := practice_of(session)) else []
    ),
)
"""The turns whose check could not be run, and may be tried again."""


def practice_of(session: SessionState) -> Practice | None:
    """Return a session's part in a run, if it has one."""
    return cast(Practice | None, session.slices.get(Practice))
