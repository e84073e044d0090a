"""A study as it stands: what `fold` makes of the events so far. Nothing else changes it."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from datetime import datetime
from itertools import takewhile
from typing import Generic, Literal, TypeVar

from pydantic import JsonValue

from oz_jupyter.model.backend import Backend
from oz_jupyter.model.events import Decision, Ending, Failure, PermissionAsked, Purpose, SuggestionAsked
from oz_jupyter.model.parts import EditPart, Part, Parts
from oz_jupyter.model.settings import EVERY_POST, Design, Level, Post, Settings
from oz_jupyter.model.telemetry import EditStatus
from oz_jupyter.model.tools import Tool

K = TypeVar("K", bound=Hashable)

TurnStatus = Literal["open", "answered", "merged", "stopped", "unanswered"]
SessionStatus = Literal["open"] | Ending
AttemptStatus = Literal["drafting", "ready", "rejected", "failed", "cancelled"]
ToolStatus = Literal["running", "ok", "error", "denied", "interrupted"]
AgentStatus = Literal["none", "starting", "waiting", "ready", "failed"]


class Changes(Generic[K]):
    """Keys by when they last changed, so that catching a client up costs only what it missed."""

    def __init__(self) -> None:
        self._at: dict[K, int] = {}

    def touch(self, key: K, position: int) -> None:
        self._at.pop(key, None)
        self._at[key] = position

    def since(self, position: int) -> list[K]:
        newer = takewhile(lambda item: item[1] > position, reversed(self._at.items()))
        return [key for key, _ in newer][::-1]


@dataclass(slots=True)
class ToolCall:
    name: str
    input: JsonValue
    application: bool
    status: ToolStatus = "running"
    output: str = ""


@dataclass(slots=True)
class Pending:
    """A tool call that waits for permission."""

    asked: PermissionAsked
    turn: int | None
    since: datetime


@dataclass(slots=True)
class Attempt:
    """One try by a backend at a draft."""

    number: int
    backend: str
    rehearsal: bool
    definition: Backend
    post: Post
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


@dataclass(slots=True)
class TurnState:
    number: int
    seq: int
    chat: int
    level: Level
    backend: str
    status: TurnStatus = "open"
    prompt: Parts | None = None
    asked_at: datetime | None = None
    sent_as: str | None = None
    """The id of the command that asked it."""
    attempts: list[Attempt] = field(default_factory=list)
    shown: Parts = ()
    """The reply as far as the participant has it."""
    streamed_by: Attempt | None = None
    answered_at: datetime | None = None
    decision: Decision | None = None
    source: str | None = None
    operator: str | None = None
    rehearsal: bool = False
    merged_into: int | None = None
    model: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cue: str | None = None
    """The rule that opened it, with what that asks of the backend and lets it see."""
    instruction: str | None = None
    shared: Parts = ()
    steps: dict[str, float | None] = field(default_factory=dict)
    rating: Literal["up", "down"] | None = None
    displayed_at: datetime | None = None
    permission_s: float = 0.0
    calls: list[ToolCall] = field(default_factory=list)
    """Every call of an application tool for it, whoever made it."""
    prompt_place: int | None = None
    reply_place: int | None = None
    """Where each first appeared among the changes to the front stage."""

    @property
    def visible(self) -> bool:
        """Whether the participant knows of it. One that a rule opened stays backstage until it says something."""
        return self.prompt_place is not None or self.reply_place is not None or bool(self.steps)

    def attempt(self, status: AttemptStatus) -> Attempt | None:
        """The latest attempt, if that is its status."""
        return self.attempts[-1] if self.attempts and self.attempts[-1].status == status else None

    @property
    def draft(self) -> Parts | None:
        """The last draft that a backend finished, whatever became of it."""
        return next((each.draft for each in reversed(self.attempts) if each.draft is not None), None)


@dataclass(slots=True)
class AgentState:
    status: AgentStatus = "none"
    version: str | None = None
    reason: str | None = None
    terminal: bool = False
    """It has one, for as long as this is true."""
    isolated: bool = False


@dataclass(slots=True)
class Edit:
    """One that the participant was sent."""

    turn: int
    part: EditPart
    status: EditStatus | None = None
    settled_in: int = 0
    """How many turns there were when its status last changed."""


@dataclass(slots=True)
class Suggestion:
    asked: SuggestionAsked
    since: datetime
    backend: str | None = None
    draft: str | None = None
    reason: str | None = None
    sent: str | None = None


@dataclass(slots=True)
class Interface:
    source: str | None = None
    avatar: str | None = None
    fault: str | None = None


@dataclass(slots=True)
class Front:
    """Counts only changes that the participant can see, since gaps in the log's numbers would betray the rest."""

    position: int = 0
    cleared_at: int = 0
    profile_at: int = 0
    replies: dict[int, int] = field(default_factory=dict)
    """The turn of each reply's place."""
    turns: Changes[int] = field(default_factory=Changes)


@dataclass(slots=True)
class Work:
    """The attempt that a backend is on."""

    turn: TurnState
    attempt: Attempt


@dataclass(slots=True)
class SessionState:
    id: str
    participant: str
    sitting: int
    purpose: Purpose
    started_at: datetime
    status: SessionStatus = "open"
    ended_at: datetime | None = None
    erased: bool = False
    settings: Settings = field(default_factory=Settings)
    declared: dict[str, JsonValue] = field(default_factory=dict)
    backends: dict[str, Backend] = field(default_factory=dict)
    """Every backend that it has had, by label."""
    chat: int = 1
    """Goes up with each reset."""
    turns: dict[int, TurnState] = field(default_factory=dict)
    open_turns: dict[int, TurnState] = field(default_factory=dict)
    work: Work | None = None
    agents: dict[Post, AgentState] = field(default_factory=lambda: {post: AgentState() for post in EVERY_POST})
    keyboard: Post | None = None
    """The agent whose keyboard somebody has taken."""
    tokens: int = 0
    tools: tuple[Tool, ...] = ()
    calls: dict[str, ToolCall] = field(default_factory=dict)
    """Those outside any attempt."""
    tools_changed: int = 0
    """The last event that changed either of those two, the settings or the interface."""
    seated: bool = False
    interface: Interface = field(default_factory=Interface)
    edits: dict[str, Edit] = field(default_factory=dict)
    suggestion: Suggestion | None = None
    suggestion_refs: set[str] = field(default_factory=set)
    pending: dict[int, Pending] = field(default_factory=dict)
    verdicts: dict[int, bool | None] = field(default_factory=dict)
    """Whether each request so far was allowed."""
    permission_clock: datetime | None = None
    """When the requests that are pending last changed."""
    commands: dict[str, int | None] = field(default_factory=dict)
    """The commands already carried out, each with the turn that it acted on."""
    front: Front = field(default_factory=Front)
    changed: Changes[int] = field(default_factory=Changes)

    def settled(self, turn: TurnState) -> dict[str, EditStatus]:
        edits = (self.edits.get(part.id) for part in turn.shown if isinstance(part, EditPart))
        return {edit.part.id: edit.status for edit in edits if edit and edit.status}

    @property
    def over_budget(self) -> bool:
        return self.settings.token_budget is not None and self.tokens >= self.settings.token_budget


@dataclass(slots=True)
class State:
    position: int = 0
    design: Design = field(default_factory=Design)
    sessions: dict[str, SessionState] = field(default_factory=dict)
    changed: Changes[str] = field(default_factory=Changes)
