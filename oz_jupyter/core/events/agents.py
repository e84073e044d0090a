"""The events of agents: their start and end, their tool calls, their permissions and their tokens."""

from typing import Literal

from pydantic import JsonValue

from oz_jupyter.core.events.base import Body, Content
from oz_jupyter.core.settings.permissions import ActionKind, Decider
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
    """A tool call has ended."""

    kind = "tool.finished"
    attempt: int | None
    call: str
    outcome: Outcome
    output: Content[str] = ""


class PermissionAsked(Body):
    """A tool call waits for permission."""

    kind = "permission.asked"
    request: int
    attempt: int | None
    action: ActionKind
    name: str
    isolated: bool
    wait_s: float
    decider: Decider = "operator"
    input: Content[JsonValue] = None
    subjects: Content[tuple[str, ...]] = ()


class PermissionDecided(Body):
    """A request for permission is over."""

    kind = "permission.decided"
    request: int
    allowed: bool
    cause: Literal["operator", "participant", "settings changed", "no answer", "call ended"]
    operator: str | None = None


class TokensUsed(Body):
    """The tokens of one call to a model, as its provider counted them."""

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
    """An event of the agent in one slot."""

    post: AgentSlot = "backend"


class AgentStarting(AtPost):
    """An agent is being started."""

    kind = "agent.starting"
    backend: str
    rehearsal: bool
    terminal: bool = False
    isolated: bool = False


class AgentWaiting(AtPost):
    """An agent cannot start until something happens, such as a login or a download."""

    kind = "agent.waiting"
    reason: Content[str] = ""


class AgentReady(AtPost):
    """An agent can take a turn."""

    kind = "agent.ready"
    version: str | None = None
    origin: Origin = "new"


class AgentFailed(AtPost):
    """An agent could not start, or has gone."""

    kind = "agent.failed"
    reason: Content[str] = ""


class AgentStopped(AtPost):
    """An agent was ended."""

    kind = "agent.stopped"
    idle: bool = False


class TerminalPrompted(AtPost):
    """Somebody typed a prompt in an agent's terminal."""

    kind = "terminal.prompted"
    held_back: bool
    text: Content[str] = ""


class TerminalAnswered(AtPost):
    """An agent answered a prompt that was typed in its terminal."""

    kind = "terminal.answered"
    text: Content[str] = ""
