"""The events of agents: their start and end, their tool calls, their permissions and their tokens."""

from typing import Literal

from pydantic import JsonValue

from oz_jupyter.core.events.base import Body, Content
from oz_jupyter.core.settings.permissions import ActionKind
from oz_jupyter.core.settings.settings import AgentSlot
from oz_jupyter.core.tools import Outcome

Origin = Literal["new", "resumed", "adopted"]


class ToolCalled(Body):
    """With no attempt, it is the operator's own call or follows from a prompt typed in the agent's terminal."""

    kind = "tool.called"
    attempt: int | None
    call: str
    name: str
    application: bool = False
    input: Content[JsonValue] = None


class ToolFinished(Body):
    kind = "tool.finished"
    attempt: int | None
    call: str
    outcome: Outcome
    output: Content[str] = ""


class PermissionAsked(Body):
    kind = "permission.asked"
    request: int
    attempt: int | None
    action: ActionKind
    name: str
    isolated: bool
    wait_s: float
    input: Content[JsonValue] = None
    subjects: Content[tuple[str, ...]] = ()


class PermissionDecided(Body):
    kind = "permission.decided"
    request: int
    allowed: bool
    cause: Literal["operator", "settings changed", "no answer", "call ended"]
    operator: str | None = None


class TokensUsed(Body):
    kind = "tokens.used"
    attempt: int | None
    input_tokens: int | None
    output_tokens: int | None
    model: str | None = None
    cached_tokens: int | None = None
    reasoning_tokens: int | None = None
    cost_usd: float | None = None
    """At the list price of that day."""


class TokensEstimated(Body):
    """A guess from the length of the text, for a call that nobody counted. It serves `token_budget` alone."""

    kind = "tokens.estimated"
    attempt: int | None
    tokens: int


class OptionsDropped(Body):
    """The model refuses these of the backend's `options`, so they are not sent."""

    kind = "options.dropped"
    backend: str
    options: tuple[str, ...]


class AtPost(Body):
    post: AgentSlot = "backend"


class AgentStarting(AtPost):
    kind = "agent.starting"
    backend: str
    rehearsal: bool
    terminal: bool = False
    isolated: bool = False


class AgentWaiting(AtPost):
    kind = "agent.waiting"
    reason: Content[str] = ""


class AgentReady(AtPost):
    kind = "agent.ready"
    version: str | None = None
    origin: Origin = "new"


class AgentFailed(AtPost):
    kind = "agent.failed"
    reason: Content[str] = ""


class AgentStopped(AtPost):
    kind = "agent.stopped"
    idle: bool = False


class TerminalPrompted(AtPost):
    kind = "terminal.prompted"
    held_back: bool
    text: Content[str] = ""


class TerminalAnswered(AtPost):
    kind = "terminal.answered"
    text: Content[str] = ""
