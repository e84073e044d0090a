"""Everything that can happen in a study. These classes are the log's format: add to them, and rename nothing.

A field marked `Content` holds somebody's words or something derived from them. It is stored apart from the rest so
that it can be erased, and needs a default, which is what it reads as afterwards.
"""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, ClassVar, Literal, TypeVar

from pydantic import ConfigDict, Field, JsonValue

from oz_jupyter.model.parts import DataPart, Parts, TextPart, data_of, text_of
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
        if more := [part.model_dump(mode="json") for part in self.parts if not isinstance(part, TextPart | DataPart)]:
            rest["parts"] = more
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
    """A turn with no prompt, for an unprompted reply. On a rule, `cue` names it and `shared` is what it may see."""

    kind = "turn.opened"
    level: Level
    backend: str
    cue: str | None = None
    instruction: Content[str | None] = None
    shared: Content[Parts] = ()


class NoticeShown(Body):
    """A step of the work on a turn. The same text again moves its progress."""

    kind = "notice.shown"
    percent: float | None = None
    text: Content[str] = ""


class PartDrafted(Said):
    """Goes out with the reply, if the draft does."""

    kind = "draft.extended"
    attempt: int


class PartShown(Said):
    """An edit that is applied before the rest of the reply, so that the backend can run it."""

    kind = "reply.extended"
    attempt: int


class CellRequested(Body):
    """The participant's notebook is asked to run a cell, if it still reads so."""

    kind = "cell.requested"
    cell: Content[str] = ""
    source: Content[str] = ""


class PanelSeated(Body):
    """The participant has a side panel or a page, so no panel in a cell speaks for them in this chat."""

    kind = "panel.seated"


class InterfaceLoaded(Body):
    """The files that `ui` and `avatar` name, as the participant gets them from here on."""

    kind = "interface.loaded"
    source: Content[str | None] = None
    avatar: Content[str | None] = None


class SuggestionAsked(Body):
    kind = "suggestion.asked"
    number: int
    ref: str
    cell: Content[str] = ""
    prefix: Content[str] = ""
    suffix: Content[str] = ""
    language: Content[str] = ""


class SuggestionDrafted(Body):
    kind = "suggestion.drafted"
    number: int
    backend: str
    text: Content[str] = ""
    reason: Content[str | None] = None
    """Why there is none."""


class SuggestionSent(Body):
    kind = "suggestion.sent"
    number: int
    ref: str
    source: str
    operator: str | None
    text: Content[str] = ""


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
    written: Content[str | None] = None
    """The text as it came, if data was taken out of it."""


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
