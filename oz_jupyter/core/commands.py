"""What a seat can ask of a session. Each command has an id, so that one sent twice counts once."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field, JsonValue

from oz_jupyter.core.events.sessions import Purpose
from oz_jupyter.core.parts import AppErrors, AttachmentPart, ContextPart, Extra
from oz_jupyter.core.record import Record
from oz_jupyter.core.settings.levels import Level
from oz_jupyter.core.speech import SpokenClip

MAX_TEXT = 200_000
MAX_UNANSWERED = 500
LongText = Annotated[str, Field(max_length=MAX_TEXT)]
Name = Annotated[str, Field(min_length=1, max_length=40)]

Role = Literal["visitor", "participant", "observer", "operator", "owner", "student", "instructor"]


class Request(Record):
    """Anything that a client asks for, and gets an answer to."""

    id: Annotated[str, Field(min_length=1, max_length=64)]

    roles: ClassVar[tuple[Role, ...]] = ()
    """Who may send it, besides the owner. Only the owner defines backends, which run code on the host."""
    changes_setup: ClassVar[bool] = False
    """It changes how the session is run, which a seat that is lent for one run may not."""


class SessionCommand(Request):
    """A request that a rule decides."""

    session: str | None = None
    """A seat that belongs to one session may leave this out."""

    after_end: ClassVar[Literal["refuse", "ignore", "decide"]] = "refuse"
    """What happens to it once its session has ended."""
    answers_participant: ClassVar[bool] = False
    """It acts on the participant, so it takes an operator who is qualified."""
    may_withdraw: ClassVar[bool] = False
    """It can end in a withdrawal, so sending it again finishes an erasure that failed."""
    from_notebook: ClassVar[bool] = False
    """It carries the participant's notebook, in which keys and links must be masked."""
    automatic: ClassVar[bool] = False
    """A page sends it by itself, so no person would try again if it were refused."""


class OperatorCommand(SessionCommand):
    """A command that an operator may send."""

    roles = ("operator",)


class OnTurn(OperatorCommand):
    """An operator's command about one turn."""

    turn: int


class Send(SessionCommand):
    """Sends the participant's message, which opens a turn."""

    roles, after_end = ("participant",), "decide"
    type: Literal["send"] = "send"
    text: LongText
    data: JsonValue = None
    context: ContextPart | None = None
    errors: AppErrors = ()
    state: JsonValue = None
    """Of the web page that holds the assistant."""
    page: int | None = None
    """The step that it was written at. One that waited out a cut must not land in the next block."""
    redirect: bool = False
    """It stops the work under way, and says what to do instead."""
    attachments: tuple[AttachmentPart, ...] = ()
    """Files that have been uploaded."""
    speech: SpokenClip | None = None
    """In place of text."""


class Stop(SessionCommand):
    """Stops one turn, or with none named every open one."""

    roles, after_end = ("participant", "operator"), "ignore"
    type: Literal["stop"] = "stop"
    turn: int | None = None


class Note(SessionCommand):
    """Logs an event of the researcher's own."""

    roles, after_end, automatic = ("participant",), "decide", True
    type: Literal["note"] = "note"
    kind: Annotated[str, Field(min_length=1, max_length=100)]
    data: dict[str, JsonValue]


class Reply(OperatorCommand):
    """Answers `turn`; with none named the oldest open one, or speaks unprompted if none is open.

    `merge` also covers every earlier open turn, and makes the newest the default. `unprompted` answers nothing.
    """

    answers_participant = True
    type: Literal["reply"] = "reply"
    text: LongText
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


class Approve(OperatorCommand):
    """Sends the draft, or `text` as an edit of it. `attempt` names the draft that the operator saw."""

    answers_participant = True
    type: Literal["approve"] = "approve"
    turn: int
    attempt: int | None = None
    text: LongText | None = None
    extras: tuple[Extra, ...] | None = None
    """In place of all that the draft has besides text."""
    checked: bool = False
    faulty: bool | None = None
    """Whether it has the planned fault. If unsaid, a draft that was asked for it does, until it is edited."""


class Reject(OperatorCommand):
    """Asks for another attempt, after a draft or a failure."""

    type: Literal["reject"] = "reject"
    turn: int
    attempt: int | None = None
    note: LongText | None = None


class Notify(OperatorCommand):
    """Shows a step of the work on a turn."""

    type: Literal["notify"] = "notify"
    turn: int
    text: Annotated[str, Field(min_length=1, max_length=200)]
    percent: Annotated[float, Field(ge=0, le=100)] | None = None


class Halt(OnTurn):
    """Stops a veto's clock."""

    type: Literal["halt"] = "halt"


class Undo(OnTurn):
    """Takes back a reply that has not begun to go out."""

    type: Literal["undo"] = "undo"


class Expand(OnTurn):
    """Has the backend write out the operator's few words."""

    type: Literal["expand"] = "expand"
    text: LongText


class Switch(OperatorCommand):
    """The operator's switches. `backend` is one of the labels that the session's view offers.

    With neither, rules and stages apply again.
    """

    changes_setup = True
    type: Literal["switch"] = "switch"
    level: Level | None = None
    backend: str | None = None


class Pause(OperatorCommand):
    """Makes every draft wait for review, or lifts that."""

    changes_setup = True
    type: Literal["pause"] = "pause"
    on: bool


class Permit(OperatorCommand):
    """Answers a tool call that waits for permission."""

    answers_participant = True
    type: Literal["permit"] = "permit"
    request: int
    allow: bool


class Configure(SessionCommand):
    """Changes a session's settings."""

    type: Literal["configure"] = "configure"
    settings: dict[str, JsonValue]


class Reset(SessionCommand):
    """Clears the chat."""

    type: Literal["reset"] = "reset"


class End(SessionCommand):
    """Ends a session."""

    after_end = "ignore"
    type: Literal["end"] = "end"
    status: Literal["completed", "abandoned"] = "completed"


class Withdraw(SessionCommand):
    """Withdraws a participant, and erases their content."""

    after_end = "decide"
    type: Literal["withdraw"] = "withdraw"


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

    @property
    def session(self) -> str:
        return session_id(self.participant, self.sitting)


def session_id(participant: str, sitting: int) -> str:
    """Return the id of a participant's session."""
    return participant if sitting == 1 else f"{participant}#{sitting}"


def participant_and_sitting(session: str) -> tuple[str, int]:
    """Return the participant and the sitting that a session's id stands for."""
    participant, _, sitting = session.rpartition("#")
    return (participant, int(sitting)) if participant and sitting.isdecimal() else (session, 1)
