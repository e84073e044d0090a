"""Where a session is on its way through its design."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from pydantic import JsonValue

from oz_jupyter.model.design.counterbalance import Row
from oz_jupyter.model.design.design import Design
from oz_jupyter.model.design.procedure import PRACTICE, Step, steps_of
from oz_jupyter.model.design.tasks import Material, Task
from oz_jupyter.model.events.course import AsideSaid, BlockOutcome, CodeSubmitted, TestsRun

HAND_IN = timedelta(seconds=10)
"""How long after a block the browser has to send its code."""


@dataclass(slots=True, eq=False)
class Block:
    number: int
    entry: int
    entered: int
    """The event with which it was."""
    condition: str | None
    task: Task | None
    limit_s: float | None
    keys: frozenset[str]
    """The settings that its conditions set."""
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
class Answered:
    step: Step
    answers: dict[str, JsonValue]
    time: datetime


@dataclass(slots=True)
class Aside:
    body: AsideSaid
    time: datetime


@dataclass(slots=True)
class Course:
    design: Design
    steps: tuple[Step, ...] = ()
    index: int = 0
    heading: int | None = None
    """The step to enter next, between leaving one and entering it."""
    entry: int = 0
    """How many steps it has entered. Names the one that a command is meant for."""
    entries: dict[int, int] = field(default_factory=dict)
    """The step of each."""
    entered_at: datetime | None = None
    row: Row | None = None
    block: Block | None = None
    blocks: list[Block] = field(default_factory=list)
    answers: dict[int, Answered] = field(default_factory=dict)
    consent: bool | None = None
    admitted: bool = True
    """Whether anything that the participant does may be recorded: they consented, or consent was taken elsewhere."""
    reconsent: bool | None = None
    paused_at: datetime | None = None
    overran: bool = False
    arrived_at: datetime | None = None
    present: bool = False
    left_at: datetime | None = None
    outage_since: datetime | None = None
    """When the latest outage began."""
    back_at: datetime | None = None
    """When it was over."""
    files: dict[str, str] = field(default_factory=dict)
    """The version of each named file that it last used, where that is not the design's."""
    touched: bool = False
    finished: bool = False
    """It was completed, even if it has been withdrawn since."""
    tweaks: set[str] = field(default_factory=set)
    """Settings that were changed by hand since the last block, and so hold for the next."""
    deviations: int = 0
    asides: list[Aside] = field(default_factory=list)
    visit: str | None = None
    recruiter_id: str | None = None
    recruiter_hash: str | None = None
    excluded: bool = False
    exclusion: str | None = None
    copies: tuple[str, ...] = ()
    task_folders: tuple[str, ...] = ()

    def follow(self, design: Design) -> None:
        self.design, self.steps, self.files = design, steps_of(design.procedure), {}
        self.admitted = not design.procedure.consent
        self.index, self.heading, self.block, self.blocks, self.row = 0, 0 if self.steps else None, None, [], None

    @property
    def step(self) -> Step | None:
        return self.steps[self.index] if self.steps else None

    @property
    def chatting(self) -> bool:
        return not self.steps or self.block is not None

    @property
    def working(self) -> bool:
        """Whether the notebook is of any concern to the study just now."""
        return self.chatting and not (self.block and self.block.gated)

    @property
    def materials(self) -> tuple[Material, ...]:
        return self.block.task.materials if self.block and self.block.task else ()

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
        """The last go at each block. One that was never started does not displace one that was."""
        goes = {each.number: each for each in sorted(self.blocks, key=lambda each: each.started_at is not None)}
        return sorted(goes.values(), key=lambda block: block.number)

    def assignment(self, number: int) -> tuple[str | None, Task | None]:
        if number == PRACTICE or self.row is None:
            return None, self.design.tasks.get(self.design.procedure.practice or "")
        given = self.row.blocks[number - 1]
        return given.condition, self.design.tasks.get(given.task or "")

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
