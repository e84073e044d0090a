"""Where a session is on its way through its design."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import cast

from pydantic import JsonValue

from oz_jupyter.core.settings.design import Material
from oz_jupyter.core.state.session import Phase, SessionState
from oz_jupyter.core.state.slices import Erasable, Slice
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.features.procedure.design.counterbalance import Allocation
from oz_jupyter.features.procedure.design.procedure import PRACTICE, Ending, ProcedureStep, steps_of
from oz_jupyter.features.procedure.design.study import StudyDesign
from oz_jupyter.features.procedure.design.tasks import Task
from oz_jupyter.features.procedure.events import AsideSaid, BlockOutcome, CodeSubmitted, TestsRun

HAND_IN = timedelta(seconds=10)
"""How long after a block the browser has to send its code."""
MOST_VISITS = 50_000
"""Anybody can open the link, so what they can add to the log has an end."""


@dataclass(slots=True, eq=False)
class Block(Erasable):
    """One attempt at a block."""

    kept = (
        "has_project",
        "prepared",
        "started_at",
        "ended_at",
        "span",
        "paused_s",
        "outage_s",
        "outcome",
        "deviations",
        "replaced",
    )

    number: int
    entry: int
    entered: int
    """Sequence number of the event that entered this block."""
    condition: str | None
    task: Task | None
    limit_s: float | None
    keys: frozenset[str]
    """The settings that its conditions set."""
    has_project: bool = False
    prepared: bool = False
    started_at: datetime | None = None
    ended_at: datetime | None = None
    span: tuple[int, int] = (0, 0)
    """The events at which it started and ended."""
    paused_s: float = 0.0
    """Outages included."""
    outage_s: float = 0.0
    outcome: BlockOutcome | None = None
    code: CodeSubmitted | None = None
    tests: TestsRun | None = None
    deviations: int = 0
    replaced: bool = False
    """A later attempt at the same block has started."""

    @property
    def task_name(self) -> str | None:
        return self.task.name if self.task else None

    @property
    def gated(self) -> bool:
        """Whether it waits for the participant to start, with its task out of sight."""
        return self.started_at is None and (self.task is not None or self.limit_s is not None)

    @property
    def time_s(self) -> float | None:
        if not (self.started_at and self.ended_at):
            return None
        took = max((self.ended_at - self.started_at).total_seconds() - self.paused_s, 0)
        return min(took, self.limit_s or took) if self.outcome == "timed out" else took

    @property
    def lacks_work(self) -> bool:
        """No code has come, or only the starter, as from a second window that was never used."""
        return self.code is None or bool(self.task and self.task.unchanged(self.code.cells))

    @property
    def gradable(self) -> bool:
        return bool(self.started_at and self.ended_at and self.task and self.task.tests)


@dataclass(slots=True)
class FormAnswers:
    """The answers to the form of one step."""

    step: ProcedureStep
    answers: dict[str, JsonValue]
    time: datetime
    earlier: tuple[dict[str, JsonValue], ...] = ()
    """The tries that had wrong answers."""


@dataclass(slots=True)
class Break:
    """The time between two days."""

    began_at: datetime
    opens_at: datetime
    opened: bool = False
    ended_at: datetime | None = None


@dataclass(slots=True)
class SaidAside:
    """A message between the participant and the researcher, with its time."""

    body: AsideSaid
    time: datetime


@dataclass(slots=True, eq=False)
class SessionProgress(Phase):
    """Where a session is in its design, and what has happened on the way."""

    kept = (
        *Phase.kept,
        *("steps", "index", "heading", "entries", "entered_at", "row", "block", "blocks", "consent", "reconsent"),
        *("overran", "arrived_at", "present", "left_at", "finished", "deviations"),
        *("visit", "recruiter_hash", "excluded", "turned_away", "breaks"),
    )

    design: StudyDesign
    steps: tuple[ProcedureStep, ...] = ()
    index: int = 0
    heading: int | None = None
    """The step to enter next, between leaving one and entering it."""
    entries: dict[int, int] = field(default_factory=dict)
    """The step of each."""
    entered_at: datetime | None = None
    row: Allocation | None = None
    block: Block | None = None
    blocks: list[Block] = field(default_factory=list)
    answers: dict[int, FormAnswers] = field(default_factory=dict)
    tries: list[dict[str, JsonValue]] = field(default_factory=list)
    """At the present form, those that had wrong answers."""
    breaks: dict[int, Break] = field(default_factory=dict)
    """By the day that follows."""
    turned_away: Ending | None = None
    consent: bool | None = None
    reconsent: bool | None = None
    overran: bool = False
    arrived_at: datetime | None = None
    present: bool = False
    left_at: datetime | None = None
    files: dict[str, str] = field(default_factory=dict)
    """The version of each named file that it last used, where that is not the design's."""
    finished: bool = False
    """It was completed, even if it has been withdrawn since."""
    tweaks: set[str] = field(default_factory=set)
    """Settings that were changed by hand since the last block, and so hold for the next."""
    deviations: int = 0
    asides: list[SaidAside] = field(default_factory=list)
    visit: str | None = None
    recruiter_id: str | None = None
    recruiter_hash: str | None = None
    excluded: bool = False
    exclusion: str | None = None

    def forget(self) -> None:
        Phase.forget(self)
        for block in self.blocks:
            block.forget()

    def start(self) -> None:
        """Go to the beginning of its design."""
        self.steps, self.files, self.admitted = steps_of(self.design.procedure), {}, not self.design.procedure.consent
        self.index, self.heading, self.block, self.blocks, self.row = 0, 0 if self.steps else None, None, [], None

    @property
    def step(self) -> ProcedureStep | None:
        return self.steps[self.index] if self.steps else None

    @property
    def on_break(self) -> Break | None:
        return self.breaks[step.day] if (step := self.step) and step.kind == "break" else None

    @property
    def between_days(self) -> bool:
        """Whether they have yet to come for the day, which the researcher may have begun without them."""
        began = (rest.ended_at for rest in self.breaks.values() if rest.ended_at)
        return bool(self.on_break or (self.left_at and not self.present and any(self.left_at < at for at in began)))

    @property
    def breaks_s(self) -> float:
        return sum((rest.ended_at - rest.began_at).total_seconds() for rest in self.breaks.values() if rest.ended_at)

    @property
    def chatting(self) -> bool:
        return not self.steps or self.block is not None

    @property
    def working(self) -> bool:
        """Whether the notebook is of any concern to the study just now."""
        return self.chatting and not (self.block and self.block.gated)

    @property
    def timed(self) -> bool:
        return bool(self.block and self.block.started_at)

    @property
    def has_chatted(self) -> bool:
        return any(block.started_at for block in self.blocks)

    @property
    def adjusted_keys(self) -> frozenset[str]:
        return frozenset(
            {"editor", "run", *(self.block.task.settings if self.block.task else ())} if self.block else ()
        )

    @property
    def materials(self) -> tuple[Material, ...]:
        return self.block.task.materials if self.block and self.block.task else ()

    @property
    def task_files(self) -> tuple[Material, ...]:
        task = self.block.task if self.block else None
        return () if task is None else task.materials if task.code else task.files

    @property
    def graded(self) -> bool:
        return bool(self.block and self.block.task and self.block.task.tests)

    @property
    def ending(self) -> Ending | None:
        """How the study ended for them. None if it has not, or if they left."""
        return self.turned_away or ("finished" if self.finished else "declined" if self.consent is False else None)

    @property
    def group(self) -> str | None:
        return self.row.group if self.row else None

    @property
    def keys(self) -> frozenset[str]:
        return self.block.keys if self.block else frozenset()

    @property
    def varied(self) -> frozenset[str]:
        """The settings that make up the manipulation, whether this block's condition sets them or leaves them be."""
        keys = {key for condition in self.design.conditions.values() for key in condition}
        return frozenset(keys | {"level", "backend", "stages"} if self.block and self.block.condition else ())

    @property
    def counted(self) -> list[Block]:
        """The last attempt at each block. One that was never started does not displace one that was."""
        last = {block.number: block for block in sorted(self.blocks, key=lambda block: block.started_at is not None)}
        return sorted(last.values(), key=lambda block: block.number)

    def assignment(self, number: int) -> tuple[str | None, Task | None]:
        if number == PRACTICE or self.row is None:
            return None, self.design.tasks.get(self.design.procedure.practice or "")
        given = self.row.blocks[number - 1]
        return given.condition, self.design.tasks.get(given.task or "")

    def condition_at(self, step: ProcedureStep) -> str | None:
        """Return the condition of the block or day that a step is about, if that has just one."""
        procedure = self.design.procedure
        if step.when == "day":
            return self.assignment(step.day * procedure.per_day)[0] if procedure.one_condition_a_day else None
        return self.assignment(step.block)[0] if step.block else None

    def recalls(self, turn: TurnState, block: int) -> bool:
        """Return whether the assistant in a block is told of a turn as one of an earlier day."""
        procedure, placed = self.design.procedure, TurnPlacement.of(turn)
        counts = placed.counted and placed.block != PRACTICE
        return procedure.days.remember and counts and procedure.day_of(placed.block) < procedure.day_of(block)

    def carries_over(self, earlier: TurnState, turn: TurnState) -> bool:
        return earlier.chat == turn.chat or self.recalls(earlier, TurnPlacement.of(turn).block)

    def layers(self, number: int) -> list[dict[str, JsonValue]]:
        """What a block's conditions set."""
        return [] if number == PRACTICE else self.design.layers(self.group, self.assignment(number)[0])

    def new_block(self, number: int, entered: int) -> Block:
        condition, task = self.assignment(number)
        minutes = (task and task.minutes) or self.design.procedure.minutes
        keys = frozenset(key for layer in self.layers(number) for key in layer)
        return Block(number, self.entry, entered, condition, task, minutes * 60 if minutes else None, keys)

    def remaining_s(self, now: datetime) -> float | None:
        block = self.block
        if block is None or block.limit_s is None or block.started_at is None:
            return block.limit_s if block else None
        spent = ((self.paused_at or now) - block.started_at).total_seconds() - block.paused_s
        return max(block.limit_s - spent, 0)

    @property
    def deadline(self) -> datetime | None:
        block = self.block
        if block is None or block.limit_s is None or block.started_at is None or self.paused_at:
            return None
        return block.started_at + timedelta(seconds=block.limit_s + block.paused_s)


def progress_of(session: SessionState) -> SessionProgress:
    """Return where a session is in its design."""
    return cast(SessionProgress, session.phase)


def day_of(session: SessionState, block: int) -> int:
    """Return the day of a session's block. With no steps it is 1, however many blocks an import gave it."""
    progress = progress_of(session)
    return progress.design.procedure.day_of(block) if progress.steps else 1


@dataclass(slots=True)
class TurnPlacement(Slice):
    """The block that a turn was in."""

    kept = ("block", "condition", "group", "counted")

    block: int = 1
    condition: str | None = None
    group: str | None = None
    counted: bool = True
    """False once its block has been started again."""


@dataclass(slots=True)
class Visits(Slice):
    """How often each thing was done at a study's open link."""

    counts: Counter[str] = field(default_factory=Counter)


def task_folder(session: SessionState, block: Block) -> str:
    """Return the name of the folder into which a side panel copies a block's task."""
    return f"{f'task-{block.number}' if block.number else 'practice'}-{session.token(block.entry)[:6]}"
