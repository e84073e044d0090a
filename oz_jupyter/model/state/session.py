"""One session: its turns, agents and front stage."""

import hashlib
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from pydantic import JsonValue

from oz_jupyter.model.events import (
    Ending,
    PermissionAsked,
    Purpose,
    Remarked,
    SuggestionAsked,
    TurnRouted,
)
from oz_jupyter.model.events.telemetry import EditStatus
from oz_jupyter.model.parts import EditPart
from oz_jupyter.model.settings.assistant import Post, Settings, rule_post, stage_post
from oz_jupyter.model.settings.automation import BY_HAND, OTHER, UNREVIEWED, Level
from oz_jupyter.model.settings.backend import Backend
from oz_jupyter.model.settings.canned import Canned
from oz_jupyter.model.state.changes import Changes
from oz_jupyter.model.state.course import Block, Course
from oz_jupyter.model.state.training import Practice
from oz_jupyter.model.state.turn import (
    Attempt,
    ToolCall,
    TurnState,
)
from oz_jupyter.model.tools import Tool

SessionStatus = Literal["open"] | Ending
AgentStatus = Literal["none", "starting", "waiting", "ready", "failed"]


@dataclass(slots=True)
class Pending:
    """A tool call that waits for permission."""

    asked: PermissionAsked
    turn: int | None
    since: datetime


@dataclass(slots=True)
class AgentState:
    status: AgentStatus = "none"
    backend: str | None = None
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
    page_at: int = 0
    replies: dict[int, int] = field(default_factory=dict)
    """The turn of each reply's place."""
    turns: Changes[int] = field(default_factory=Changes)


@dataclass(slots=True)
class Work:
    """The attempt that a backend is on."""

    turn: TurnState
    attempt: Attempt


@dataclass(slots=True)
class Remark:
    body: Remarked
    time: datetime
    turn: int | None


@dataclass(slots=True)
class Trial:
    """What became of one turn's draft, as evidence for its kind of request."""

    seq: int
    kind: str
    level: Level
    unedited: bool
    turn: TurnState


@dataclass(slots=True)
class SessionState:
    id: str
    participant: str
    sitting: int
    purpose: Purpose
    started_at: datetime
    moved_at: datetime
    """When its level last changed, or the engine came back."""
    private_paths: tuple[str, ...]
    course: Course
    oz_version: str
    status: SessionStatus = "open"
    ended_at: datetime | None = None
    erased: bool = False
    imported: str | None = None
    """The format that it came in."""
    practice: Practice | None = None
    fingerprint: str | None = None
    settings: Settings = field(default_factory=Settings)
    declared: dict[str, JsonValue] = field(default_factory=dict)
    backends: dict[str, Backend] = field(default_factory=dict)
    """Every backend that it has had, by label."""
    completers: list[Backend] = field(default_factory=list)
    """Those that were asked for a completion."""
    versions: dict[str, None] = field(default_factory=dict)
    """Of the programs that its agents were."""
    chat: int = 1
    """Goes up with each reset."""
    turns: dict[int, TurnState] = field(default_factory=dict)
    open_turns: dict[int, TurnState] = field(default_factory=dict)
    works: dict[Post, Work] = field(default_factory=dict)
    agents: defaultdict[Post, AgentState] = field(default_factory=lambda: defaultdict(AgentState))
    live: tuple[str, ...] = ()
    declared_level: Level = "manual"
    """The level before any was set by hand."""
    level_set: int = 0
    """The event that last set it by hand."""
    trials: list[Trial] = field(default_factory=list)
    paused: bool = False
    unshadowed: list[TurnState] = field(default_factory=list)
    untested: list[TurnState] = field(default_factory=list)
    canned: tuple[Canned, ...] = ()
    saved: tuple[Canned, ...] = ()
    remarks: list[Remark] = field(default_factory=list)
    epoch: int = 0
    """Goes up when its agents have to forget."""
    quotes: set[str] = field(default_factory=set)
    """The sessions whose words its agents were given."""
    keyboard: Post | None = None
    """The agent whose keyboard somebody has taken."""
    tokens: int = 0
    estimated_tokens: int = 0
    """For calls that nobody counted. Never reported as a count."""
    dropped_options: set[tuple[str, str]] = field(default_factory=set)
    """By backend and name, the options that a model refuses."""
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

    @property
    def last_turn(self) -> int:
        """Its number, which in a salvaged log may be more than the count of turns."""
        return next(reversed(self.turns), 0)

    @property
    def work(self) -> Work | None:
        """The first. Several are always on one turn."""
        return next(iter(self.works.values()), None)

    def doing(self, work: Work) -> bool:
        return self.works.get(work.attempt.post) is work

    @property
    def simulated(self) -> bool:
        """Its participant is a drill's."""
        return self.practice is not None and self.practice.run.terms.drill is not None

    @property
    def waiting(self) -> list[TurnState]:
        """The open turns for which no reply is on its way."""
        return [turn for turn in self.open_turns.values() if not turn.outgoing and not turn.covered]

    def first_post(self, kind: str) -> Post:
        if "backend" in self.live:
            return "backend"
        ruled = not self._pinned("backend", "stages")
        routed = ruled and any(rule.kind == kind and rule.backend for rule in self.settings.rules)
        return rule_post(kind) if routed else stage_post(0, 0) if self.settings.stages else "backend"

    def first_backend(self, turn: TurnState) -> Backend:
        return self.settings.at(self.first_post(turn.kind))

    def staged(self, turn: TurnState) -> bool:
        return self.first_post(turn.kind).startswith("stage:") and self.level_of(turn) not in BY_HAND

    def unjudged(self, turn: TurnState) -> bool:
        """Whether it has yet to begin the stages that it must pass. A cue's fixed words have none."""
        fixed = turn.cue and turn.offered and turn.offered.backend == "rule"
        return self.staged(turn) and not fixed and (turn.flow is None or turn.flow.stages != self.settings.stages)

    def assigned(self, route: TurnRouted | None) -> Level:
        """A level that was set by hand outranks a route, but for a promotion that was confirmed since."""
        level = self.settings.level
        if route is None or route.level is None or self._pinned("level"):
            return level
        promoted_since = route.moved > self.level_set and level not in BY_HAND
        return route.level if "level" not in self.live or promoted_since else level

    def level_of(self, turn: TurnState | None) -> Level:
        """The level that acts on a turn now, or with None on whatever is no turn."""
        level = self.assigned(turn.route if turn else None)
        post = self.first_post(turn.kind if turn else OTHER)
        if self.settings.at(post).kind == "human" and not post.startswith("stage:"):
            return "manual"
        if turn and turn.gist is not None:
            return "review"
        return "review" if self.paused and level in UNREVIEWED else level

    def _pinned(self, *keys: str) -> bool:
        """No rule changes what a condition sets, unless the rules are the condition's own."""
        own = self.course.keys
        return not own.isdisjoint(keys) and own.isdisjoint(("rules", "promote"))

    def note_shadow(self, turn: TurnState) -> None:
        if not turn.shadowed and turn.prompt is not None and self.level_of(turn) == "shadow":
            turn.shadowed = True
            if all(each.status in ("drafting", "cancelled") for each in turn.attempts):
                self.unshadowed.append(turn)

    def note_version(self, post: Post) -> None:
        """An agent that was started ahead of a block counts only once it turns out to be that block's."""
        agent, backend = self.agents[post], self.settings.at(post)
        if agent.version and self.course.chatting and agent.backend == backend.name:
            named = backend.kind in agent.version.lower()
            self.versions[agent.version if named else f"{backend.kind} {agent.version}"] = None

    def token(self, purpose: object) -> str:
        """Return a code that is always the same for this session and purpose."""
        return hashlib.sha256(f"{self.id} {self.started_at.isoformat()} {purpose}".encode()).hexdigest()

    def task_folder(self, block: Block) -> str:
        """Return the name of the folder into which a side panel copies that block's task."""
        return f"{f'task-{block.number}' if block.number else 'practice'}-{self.token(block.entry)[:6]}"

    def shares_with(self, other: "SessionState") -> bool:
        return self.settings.examples == other.settings.examples == "study"

    def touch_open(self, seq: int) -> None:
        for number in self.open_turns:
            self.changed.touch(number, seq)

    def settled(self, turn: TurnState) -> dict[str, EditStatus]:
        edits = (self.edits.get(part.id) for part in turn.shown if isinstance(part, EditPart))
        return {edit.part.id: edit.status for edit in edits if edit and edit.status}

    @property
    def spent_tokens(self) -> int:
        """What counts against `token_budget`."""
        return self.tokens + self.estimated_tokens

    @property
    def over_budget(self) -> bool:
        return self.settings.token_budget is not None and self.spent_tokens >= self.settings.token_budget
