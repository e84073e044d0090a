"""What a seat can ask of the engine. Each has an id, so that one sent twice counts once."""

from typing import Annotated, Literal

from pydantic import Field, JsonValue

from oz_jupyter.model.events import Purpose
from oz_jupyter.model.events.course import Direction
from oz_jupyter.model.events.telemetry import ClientTime, Observation
from oz_jupyter.model.parts import ContextPart, Extra, Id
from oz_jupyter.model.record import Record
from oz_jupyter.model.settings.automation import Level

MAX_TEXT = 200_000
MAX_UNANSWERED = 500
Text = Annotated[str, Field(max_length=MAX_TEXT)]
Name = Annotated[str, Field(min_length=1, max_length=40)]
Code = Annotated[tuple[str, ...], Field(max_length=5000)]


class Request(Record):
    id: Annotated[str, Field(min_length=1, max_length=64)]


class SessionCommand(Request):
    session: str | None = None
    """A seat that belongs to one session may leave this out."""


class Send(SessionCommand):
    type: Literal["send"] = "send"
    text: Text
    data: JsonValue = None
    context: ContextPart | None = None
    page: int | None = None
    """The step that it was written at. One that waited out a cut must not land in the next block."""


class Track(SessionCommand):
    type: Literal["track"] = "track"
    page: int | None = None
    items: Annotated[list[Observation], Field(max_length=1000)]


class Complete(SessionCommand):
    """Asks for an inline completion, in place of any earlier request. Its id is the completion's `ref`."""

    type: Literal["complete"] = "complete"
    cell: Id
    prefix: Text
    suffix: Text
    language: Annotated[str, Field(max_length=50)] = "python"


class Suggest(SessionCommand):
    type: Literal["suggest"] = "suggest"
    number: int
    text: Text


class Notify(SessionCommand):
    """Shows a step of the work on a turn."""

    type: Literal["notify"] = "notify"
    turn: int
    text: Annotated[str, Field(min_length=1, max_length=200)]
    percent: Annotated[float, Field(ge=0, le=100)] | None = None


class RunCell(SessionCommand):
    """Runs a cell of the participant's notebook, if it still reads as `source`."""

    type: Literal["run cell"] = "run cell"
    cell: Id
    source: Text


class Stop(SessionCommand):
    """Stops one turn, or with none named every open one."""

    type: Literal["stop"] = "stop"
    turn: int | None = None


class Reply(SessionCommand):
    """Answers `turn`; with none named the oldest open one, or speaks unprompted if none is open.

    `merge` also covers every earlier open turn, and makes the newest the default. `unprompted` answers nothing.
    """

    type: Literal["reply"] = "reply"
    text: Text
    data: JsonValue = None
    extras: tuple[Extra, ...] = ()
    turn: int | None = None
    checked: bool = False
    """Refuse it if it leaks."""
    faulty: bool = False
    """It has the fault that was planned."""
    merge: bool = False
    unprompted: bool = False
    picked: bool = False
    """It began as a canned reply with slots."""


class Approve(SessionCommand):
    """Sends the draft, or `text` as an edit of it. `attempt` names the draft that the operator saw."""

    type: Literal["approve"] = "approve"
    turn: int
    attempt: int | None = None
    text: Text | None = None
    extras: tuple[Extra, ...] | None = None
    """In place of all that the draft has besides text."""
    checked: bool = False
    faulty: bool | None = None
    """Whether it has the planned fault. If unsaid, a draft that was asked for it does, until it is edited."""


class Reject(SessionCommand):
    """Asks for another attempt, after a draft or a failure."""

    type: Literal["reject"] = "reject"
    turn: int
    attempt: int | None = None
    note: Text | None = None


class Switch(SessionCommand):
    """The operator's switches. `backend` is one of the labels that the session's view offers.

    With neither, rules and stages apply again.
    """

    type: Literal["switch"] = "switch"
    level: Level | None = None
    backend: str | None = None


class OnTurn(SessionCommand):
    turn: int


class Steer(OnTurn):
    """Steps in at a stage. `stage` is the one that the operator saw, and `attempt` picks a candidate."""

    type: Literal["steer"] = "steer"
    action: Literal["hold", "continue", "skip", "rerun", "revise", "edit"]
    stage: int | None = None
    attempt: int | None = None
    text: Text | None = None


class Halt(OnTurn):
    """Stops a veto's clock."""

    type: Literal["halt"] = "halt"


class Undo(OnTurn):
    type: Literal["undo"] = "undo"


class Tag(OnTurn):
    type: Literal["tag"] = "tag"
    kind: str


class Expand(OnTurn):
    type: Literal["expand"] = "expand"
    text: Text


class Assign(OnTurn):
    """Claims a turn, hands it to another operator by name, or with none lets it go."""

    type: Literal["assign"] = "assign"
    to: Name | None


class Pause(SessionCommand):
    type: Literal["pause"] = "pause"
    on: bool


class Move(SessionCommand):
    """Confirms the step that is proposed for a kind of request."""

    type: Literal["move"] = "move"
    kind: str
    level: Level | None = None


class SaveCanned(SessionCommand):
    type: Literal["save"] = "save"
    text: Annotated[str, Field(min_length=1, max_length=20_000)]


class Remark(SessionCommand):
    type: Literal["remark"] = "remark"
    text: Annotated[str, Field(max_length=5000)]
    tag: Name | None = None


class Permit(SessionCommand):
    """Answers a tool call that waits for permission."""

    type: Literal["permit"] = "permit"
    request: int
    allow: bool


class CallTool(SessionCommand):
    """Calls one of the application's tools. It is acknowledged once logged, and its result follows in the log."""

    type: Literal["call tool"] = "call tool"
    name: str
    input: dict[str, JsonValue]


class Proceed(SessionCommand):
    """A page's button. One for a page that has gone is acknowledged, and does nothing."""

    type: Literal["proceed"] = "proceed"
    page: int | None
    action: Literal["start", "next", "decline"] = "next"
    answers: dict[str, JsonValue] = Field(default_factory=dict)
    """By item: a number, a text, an option, or a list of options. One that was skipped is left out."""
    cells: Code | None = None
    typed_at: ClientTime | None = None
    """When they were last changed in that browser. None if they never were."""
    from_log: bool = False
    """The server has put later work from the log in their place."""


class HandIn(SessionCommand):
    """The code cells of a task that has just ended without them."""

    type: Literal["hand in"] = "hand in"
    page: int
    cells: Code
    typed_at: ClientTime | None = None
    from_log: bool = False


class Quit(SessionCommand):
    type: Literal["quit"] = "quit"
    erase: bool = False


class Tell(SessionCommand):
    """Between the participant and the researcher."""

    type: Literal["tell"] = "tell"
    text: Annotated[str, Field(max_length=5000)]


class Direct(SessionCommand):
    type: Literal["direct"] = "direct"
    action: Direction
    page: int | None = None
    minutes: Annotated[float, Field(gt=0, le=1440)] | None = None
    reason: Annotated[str, Field(max_length=1000)] | None = None


class Configure(SessionCommand):
    type: Literal["configure"] = "configure"
    settings: dict[str, JsonValue]


class Reset(SessionCommand):
    type: Literal["reset"] = "reset"


class End(SessionCommand):
    type: Literal["end"] = "end"
    status: Literal["completed", "abandoned"] = "completed"


class Exclude(SessionCommand):
    """With no reason, takes it back."""

    type: Literal["exclude"] = "exclude"
    reason: Annotated[str, Field(min_length=1, max_length=1000)] | None


class Label(SessionCommand):
    """With no label, takes the coder's back."""

    type: Literal["label"] = "label"
    turn: int
    scheme: Name
    coder: Name
    label: Annotated[str, Field(min_length=1, max_length=200)] | None


class Withdraw(SessionCommand):
    type: Literal["withdraw"] = "withdraw"


class Note(SessionCommand):
    type: Literal["note"] = "note"
    kind: Annotated[str, Field(min_length=1, max_length=100)]
    data: dict[str, JsonValue]


class Declare(Request):
    """Starts a session, or applies to it the settings that changed since it was last declared."""

    type: Literal["declare"] = "declare"
    participant: Annotated[str, Field(max_length=200)]
    sitting: Annotated[int, Field(ge=1)] = 1
    purpose: Purpose | None = None
    """If unsaid, a new session's is "study" and one that exists keeps its own."""
    settings: dict[str, JsonValue]
    visit: str | None = None
    """With it, they have enrolled through the open link."""
    recruiter_id: str | None = None
    recruiter_hash: str | None = None

    @property
    def session(self) -> str:
        return session_id(self.participant, self.sitting)


def session_id(participant: str, sitting: int) -> str:
    return participant if sitting == 1 else f"{participant}#{sitting}"


def participant_and_sitting(session: str) -> tuple[str, int]:
    participant, _, sitting = session.rpartition("#")
    return (participant, int(sitting)) if participant and sitting.isdecimal() else (session, 1)


_Operating = Reply | Approve | Reject | Switch | Permit | CallTool | Suggest | Notify | RunCell
_Steering = Steer | Halt | Undo | Tag | Expand | Assign | Pause | Move | SaveCanned | Remark
OnCourse = Proceed | HandIn | Quit | Tell | Direct | Exclude | Withdraw
"""These go on working after the session has ended."""
_Owning = Configure | Reset | End | Note | Label | Declare
Command = Send | Stop | Track | Complete | _Operating | _Steering | OnCourse | _Owning
