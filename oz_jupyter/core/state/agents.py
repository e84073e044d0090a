"""A session's agents: what each is doing, the tokens that they have used, and the permissions that they wait for."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from oz_jupyter.core.events.agents import PermissionAsked
from oz_jupyter.core.settings.settings import AgentSlot
from oz_jupyter.core.state.attempt import Attempt, ToolCall
from oz_jupyter.core.state.slices import Erasable
from oz_jupyter.core.state.turn import TurnState

AgentStatus = Literal["none", "starting", "waiting", "ready", "failed"]


@dataclass(slots=True)
class AgentState:
    """How the agent in one slot is doing."""

    status: AgentStatus = "none"
    backend: str | None = None
    version: str | None = None
    reason: str | None = None
    terminal: bool = False
    """It has one, for as long as this is true."""
    isolated: bool = False


@dataclass(slots=True)
class Work:
    """The attempt that a backend is on."""

    turn: TurnState
    attempt: Attempt


@dataclass(slots=True)
class AgentPool(Erasable):
    """A session's agents and their work."""

    kept = ("works", "unshadowed", "versions", "epoch")

    agents: defaultdict[AgentSlot, AgentState] = field(default_factory=lambda: defaultdict(AgentState))
    works: dict[AgentSlot, Work] = field(default_factory=dict)
    unshadowed: list[TurnState] = field(default_factory=list)
    """Turns that were answered at shadow, and are still owed a draft."""
    calls: dict[str, ToolCall] = field(default_factory=dict)
    """The tool calls that were no part of an attempt."""
    versions: dict[str, None] = field(default_factory=dict)
    """The programs that its agents were, with their versions."""
    epoch: int = 0
    """Goes up when the agents have to forget their conversations."""


@dataclass(slots=True)
class SessionUsage(Erasable):
    """What a session has asked of models."""

    kept = ("tokens", "estimated_tokens", "dropped_options")

    tokens: int = 0
    estimated_tokens: int = 0
    """For calls that nobody counted. Never reported as a count."""
    dropped_options: set[tuple[str, str]] = field(default_factory=set)
    """By backend and name, the options that a model refuses."""

    @property
    def spent(self) -> int:
        """What counts against `token_budget`."""
        return self.tokens + self.estimated_tokens


@dataclass(slots=True)
class PendingPermission:
    """A tool call that waits for permission."""

    asked: PermissionAsked
    turn: int | None
    since: datetime
    """When its `wait_s` began to run."""
    leak: str | None = None
    """Why it may go to the participant only on a person's word."""
    referred: bool = False
    """It is the participant's to answer."""
    card: str | None = None
    """The id of the card that asks them, once that is shown."""


@dataclass(slots=True)
class PermissionRequests(Erasable):
    """A session's requests for permission, by number."""

    kept = ("verdicts",)

    pending: dict[int, PendingPermission] = field(default_factory=dict)
    verdicts: dict[int, bool | None] = field(default_factory=dict)
    """Whether each request so far was allowed."""
    changed_at: datetime | None = None
    """When those that are pending last changed."""
