"""Everything that can happen in a study. These classes are the log's format: add to them, and rename nothing.

A field marked `Content` holds somebody's words or something derived from them. It is stored apart from the rest so
that it can be erased, and needs a default, which is what it reads as afterwards.
"""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, ClassVar, Literal, TypeVar

from pydantic import ConfigDict, Field, JsonValue

from oz_jupyter.model.parts import Parts, data_of, text_of
from oz_jupyter.model.permissions import ActionKind
from oz_jupyter.model.record import Record
from oz_jupyter.model.settings import Design, Level, Post, Settings
from oz_jupyter.model.tools import Outcome, Tool

T = TypeVar("T")
ERASABLE = object()
Content = Annotated[T, ERASABLE]

Actor = Literal["participant", "operator", "owner", "backend", "oz"]
Purpose = Literal["study", "pilot", "practice", "bot"]
Decision = Literal["written", "approved", "edited", "replaced", "automatic"]
Ending = Literal["completed", "withdrawn"]
Failure = Literal["error", "deadline", "interrupted", "budget"]
Origin = Literal["new", "resumed", "adopted"]


class Body(Record):
    kind: ClassVar[str]

    def plain(self) -> dict[str, JsonValue]:
        """The fields as a researcher sees them, in `study.events()` and in callbacks."""
        return self.model_dump(mode="json")


class Said(Body):
    parts: Content[Parts] = ()

    def plain(self) -> dict[str, JsonValue]:
        rest = self.model_dump(mode="json", exclude={"parts"})
        return {"text": text_of(self.parts), "data": data_of(self.parts), **rest}


class StudyDesigned(Body):
    kind = "study.designed"
    design: Design


class SessionStarted(Body):
    kind = "session.started"
    participant: str
    sitting: int
    purpose: Purpose
    oz_version: str


class SessionConfigured(Body):
    """The settings from here on. `declared` holds the arguments of `study.session`, where that was the cause."""

    kind = "session.configured"
    settings: Content[Settings] = Settings()
    declared: Content[dict[str, JsonValue]] = Field(default_factory=dict)


class SessionReset(Body):
    kind = "session.reset"


class SessionEnded(Body):
    kind = "session.ended"
    status: Ending


class SessionErased(Body):
    """A withdrawn session's content is now gone from every file."""

    kind = "session.erased"


class TurnAsked(Said):
    kind = "turn.asked"
    level: Level
    backend: str


class TurnOpened(Body):
    """A turn with no prompt, for an unprompted reply."""

    kind = "turn.opened"
    level: Level
    backend: str


class ReplyStreamed(Body):
    """A piece of the reply, shown before the rest."""

    kind = "reply.streamed"
    attempt: int
    text: Content[str] = ""


class TurnAnswered(Said):
    kind = "turn.answered"
    decision: Decision
    source: str
    operator: str | None = None
    rehearsal: bool = False


class TurnMerged(Body):
    kind = "turn.merged"
    into: int


class TurnStopped(Body):
    kind = "turn.stopped"


class DraftStarted(Body):
    kind = "draft.started"
    attempt: int
    backend: str
    rehearsal: bool
    post: Post = "backend"


class DraftReady(Said):
    kind = "draft.ready"
    attempt: int


class DraftRejected(Body):
    """The operator asked for another attempt, after a draft or a failure."""

    kind = "draft.rejected"
    attempt: int
    note: Content[str | None] = None


class DraftCancelled(Body):
    kind = "draft.cancelled"
    attempt: int
    cause: Literal["turn closed", "settings changed", "restart"]


class DraftFailed(Body):
    kind = "draft.failed"
    attempt: int
    cause: Failure = "error"
    reason: Content[str] = ""
    text: Content[str] = ""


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
    input_tokens: int
    output_tokens: int
    model: str | None = None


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


class UserLogged(Body):
    """A researcher's own event, stored under the kind `user.NAME`."""

    kind = "user"
    name: str
    data: Content[dict[str, JsonValue]] = Field(default_factory=dict)

    def plain(self) -> dict[str, JsonValue]:
        return dict(self.data)


class Unrecognised(Body):
    """An event of a kind that this version does not know. It is kept whole and changes no state."""

    model_config = ConfigDict(extra="allow")


def _kinds(root: type[Body]) -> dict[str, type[Body]]:
    found = {root.kind: root} if "kind" in vars(root) else {}
    for child in root.__subclasses__():
        found |= _kinds(child)
    return found


BODIES = _kinds(Body)


def kind_of(body: Body) -> str:
    return f"user.{body.name}" if isinstance(body, UserLogged) else body.kind


def body_class(kind: str) -> type[Body]:
    return UserLogged if kind.startswith("user.") else BODIES.get(kind, Unrecognised)


@dataclass(frozen=True, slots=True)
class Fact:
    """What a rule decided should be logged."""

    body: Body
    turn: int | None = None
    actor: Actor = "oz"


@dataclass(frozen=True, slots=True)
class Event:
    """A fact once it is committed. `command` is the id of the command that caused it."""

    seq: int
    time: datetime
    session: str | None
    turn: int | None
    actor: Actor
    kind: str
    command: str | None
    body: Body
