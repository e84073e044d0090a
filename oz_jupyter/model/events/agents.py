"""The events of agents, their tools and their terminals."""

from typing import Literal

from pydantic import JsonValue

from oz_jupyter.model.events.base import Body, Content
from oz_jupyter.model.settings.assistant import Post
from oz_jupyter.model.settings.permissions import ActionKind
from oz_jupyter.model.tools import Outcome, Tool

Origin = Literal["new", "resumed", "adopted"]


class ToolsOffered(Body):
    """The application's tools from here on."""

    kind = "tools.offered"
    tools: tuple[Tool, ...]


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
    post: Post = "backend"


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


class KeyboardTaken(AtPost):
    kind = "keyboard.taken"
    operator: str


class KeyboardReleased(AtPost):
    kind = "keyboard.released"


class KeysPressed(AtPost):
    kind = "keyboard.pressed"
    keys: Content[str] = ""


class TerminalPrompted(AtPost):
    kind = "terminal.prompted"
    held_back: bool
    text: Content[str] = ""


class TerminalAnswered(AtPost):
    kind = "terminal.answered"
    text: Content[str] = ""
