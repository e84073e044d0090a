"""One turn, with its attempts at a draft."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from pydantic import JsonValue

from oz_jupyter.model.events import (
    Decision,
    Failure,
    Hold,
    ReplyDecided,
    TurnRouted,
)
from oz_jupyter.model.events.later import Rerun
from oz_jupyter.model.parts import Part, Parts
from oz_jupyter.model.settings.assistant import Post, Settings
from oz_jupyter.model.settings.automation import OTHER, Level, Role, Stage
from oz_jupyter.model.settings.backend import Backend
from oz_jupyter.model.settings.illusion import Fault
from oz_jupyter.model.state.tokens import Tally, total

TurnStatus = Literal["open", "answered", "merged", "stopped", "unanswered"]
AttemptStatus = Literal["drafting", "ready", "rejected", "failed", "cancelled"]
ToolStatus = Literal["running", "ok", "error", "denied", "interrupted"]


@dataclass(slots=True)
class ToolCall:
    name: str
    input: JsonValue
    application: bool
    status: ToolStatus = "running"
    output: str = ""


@dataclass(slots=True, eq=False)
class Attempt:
    """One try by a backend at a draft."""

    number: int
    backend: str
    rehearsal: bool
    definition: Backend
    post: Post
    stage: int
    role: Role
    operator: str | None
    started_at: datetime
    ended_at: datetime | None = None
    passed: bool | None = None
    """The verdict that it gave, or the last that it was given."""
    leak: str | None = None
    counted: Tally | None = None
    estimated_tokens: int = 0
    status: AttemptStatus = "drafting"
    draft: Parts | None = None
    written: str | None = None
    failure: Failure | None = None
    reason: str | None = None
    note: str | None = None
    tools: dict[str, ToolCall] = field(default_factory=dict)
    extras: dict[str, Part] = field(default_factory=dict)
    """What its tools have added to the draft."""
    excused_s: float = 0.0
    """How long a person took over its permissions, which does not count against its deadline."""

    @property
    def told_of_fault(self) -> bool:
        """Whether its writer was asked for the turn's planned fault. A script, for one, cannot be."""
        return not self.operator and self.definition.kind != "script" and self.definition.takes_note

    @property
    def usage(self) -> Tally | None:
        """None if it called no model."""
        return self.counted or (Tally() if self.estimated_tokens else None)


@dataclass(slots=True)
class Flow:
    """Where a turn is among its stages."""

    stages: tuple[Stage, ...]
    stage: int
    entered: int
    """How many attempts there were before this stage."""
    carry: Attempt | None
    feedback: str | None
    rounds: dict[int, int]
    held: Hold | None = None


@dataclass(slots=True)
class Outgoing:
    decided: ReplyDecided
    starts_at: datetime
    piece_at: datetime | None = None
    piece_size: int = 0
    uncovered: set[int] = field(default_factory=set)
    """Turns that it was to cover, which have been stopped since."""


@dataclass(slots=True, eq=False)
class TurnState:
    number: int
    seq: int
    chat: int
    level: Level
    backend: str
    settings: Settings
    """As they were when it opened."""
    status: TurnStatus = "open"
    prompt: Parts | None = None
    asked_at: datetime | None = None
    sent_as: str | None = None
    """The id of the command that asked it."""
    attempts: list[Attempt] = field(default_factory=list)
    shown: Parts = ()
    """The reply as far as the participant has it."""
    streamed_by: Attempt | None = None
    picked: Attempt | None = None
    answered_at: datetime | None = None
    decision: Decision | None = None
    source: str | None = None
    operator: str | None = None
    rehearsal: bool = False
    merged_into: int | None = None
    model: str | None = None
    block: int = 1
    condition: str | None = None
    group: str | None = None
    task: str | None = None
    kind: str = OTHER
    route: TurnRouted | None = None
    moved_at: datetime | None = None
    """When it last changed kind or stage."""
    flow: Flow | None = None
    asked_again: int = 0
    """How many attempts there were when the operator last asked for another."""
    gist: str | None = None
    halted: bool = False
    stepped_in: bool = False
    holder: str | None = None
    shadowed: bool = False
    """It was answered at shadow, so its draft may still be written."""
    target_s: float | None = None
    holdings: int = 0
    holding: str | None = None
    outgoing: Outgoing | None = None
    covered: bool = False
    """By a reply that is on its way."""
    decided_at: datetime | None = None
    queued_s: float = 0.0
    """How long its backend was not asked because Oz was holding back an earlier reply."""
    behind_until: datetime | None = None
    """When the last of the messages before it was answered, if it had to wait for one."""
    fault: Fault | None = None
    fault_delivered: bool = False
    fault_fails: bool | None = None
    cue: str | None = None
    """The rule that opened it, with what that asks of the backend and lets it see."""
    instruction: str | None = None
    shared: Parts = ()
    steps: dict[str, float | None] = field(default_factory=dict)
    rating: Literal["up", "down"] | None = None
    displayed_at: datetime | None = None
    copied: bool = False
    counted: bool = True
    first_asked_at: datetime | None = None
    """Of the earlier messages that its reply covers."""
    labels: dict[tuple[str, str], str] = field(default_factory=dict)
    """By scheme and coder."""
    reruns: list[Rerun] = field(default_factory=list)
    permission_s: float = 0.0
    outage_s: float = 0.0
    paused: bool = False
    """The session was paused while this turn waited for its reply."""
    calls: list[ToolCall] = field(default_factory=list)
    """Every call of an application tool for it, whoever made it."""
    prompt_place: int | None = None
    reply_place: int | None = None
    """Where each first appeared among the changes to the front stage."""

    @property
    def usage(self) -> Tally | None:
        """Over every attempt, or None if none called a model."""
        return total(each.usage for each in self.attempts)

    @property
    def input_tokens(self) -> int | None:
        return usage.input_tokens if (usage := self.usage) else None

    @property
    def output_tokens(self) -> int | None:
        return usage.output_tokens if (usage := self.usage) else None

    @property
    def visible(self) -> bool:
        """Whether the participant knows of it. One that a rule opened stays backstage until it says something."""
        return self.prompt_place is not None or self.reply_place is not None or bool(self.steps)

    @property
    def tried(self) -> list[Attempt]:
        """The attempts of its present stage, or with no stages the last one."""
        return self.attempts[self.flow.entered :] if self.flow else self.attempts[-1:]

    @property
    def candidates(self) -> list[Attempt]:
        """The drafts that the operator could send now."""
        flow = self.flow
        drafts = [each for each in self.tried if each.status == "ready" and each.role == "generate"]
        # Until a backend's revision is ready, the draft that was sent back still stands.
        if flow and (flow.stage > 0 or not (drafts or any(each.by_hand for each in flow.stages[:1]))):
            drafts = [flow.carry] if flow.carry and flow.carry.status == "ready" else []
        return sorted(drafts, key=lambda each: each.post)

    @property
    def offered(self) -> Attempt | None:
        return next(iter(self.candidates), None)

    @property
    def releasable(self) -> bool:
        """Whether its draft is the level's to send."""
        through = self.flow is None or (self.flow.stage >= len(self.flow.stages) and not self.flow.held)
        return through and not self.halted and (draft := self.offered) is not None and not draft.leak

    def attempt(self, status: AttemptStatus) -> Attempt | None:
        """The attempt that stands for the turn, if that is its status. A draft is ready once its stages rest."""
        flow, tried = self.flow, self.tried
        if status == "ready":
            return self.offered if flow is None or flow.held or flow.stage >= len(flow.stages) else None
        if status == "failed" and any(each.status in ("drafting", "ready") for each in tried):
            return None
        return next((each for each in reversed(tried) if each.status == status), None)

    @property
    def draft(self) -> Parts | None:
        """The last draft that a backend finished, whatever became of it; or of several at once, the one picked."""
        written = [
            each for each in self.attempts if each.role == "generate" and each.draft is not None and not each.operator
        ]
        return self.picked.draft if self.picked in written and self.picked else written[-1].draft if written else None
