"""The requests of a student's page, of the instructor's board, and of `oz.join`."""

from typing import Annotated, Literal

from pydantic import Field, JsonValue

from oz_jupyter.core.commands import Request
from oz_jupyter.features.training.events import Student

_Words = Annotated[str, Field(max_length=5000)]


class Enlist(Request):
    """The `Ack` has each student's link as `links`, and as `url` the board's."""

    type: Literal["enlist"] = "enlist"
    roster: list[Student]
    size: Literal[2, 3] | None = None
    agents: Annotated[int, Field(ge=1, strict=True)] | None = None
    token_budget: Annotated[int, Field(ge=0, strict=True)] | None = None


class StartDrill(Request):
    """For the whole class, or for one trainee, whose link is then the `Ack`'s `url`."""

    type: Literal["start drill"] = "start drill"
    drill: Annotated[str, Field(min_length=1, max_length=1000)]
    trainee: Student | None = None
    seed: Annotated[int, Field(ge=0, le=2**31, strict=True)] = 1
    speed: Annotated[float, Field(ge=0.1, le=10_000)] = 1.0


class StartRound(Request):
    """Starts a paired round in every room."""

    type: Literal["start round"] = "start round"
    brief: _Words = ""
    settings: dict[str, JsonValue] = Field(default_factory=dict)


class Manage(Request):
    """The instructor's control of the class, or of one student."""

    type: Literal["manage"] = "manage"
    action: Literal["end", "pause", "resume", "broadcast", "take down", "reset", "absent", "present"]
    text: _Words = ""
    """The message, or the student's name."""


class Regrade(Request):
    """Sets the mark of a turn, or of a `line` that the drill never reached."""

    type: Literal["regrade"] = "regrade"
    session: str
    turn: int | None = None
    line: int | None = None
    right: bool
    note: _Words = ""


class ShowMarks(Request):
    """The `Ack` has the run's `marks`."""

    type: Literal["show marks"] = "show marks"
    run: int


class DrillAction(Request):
    """A trainee begins, stops or repeats their drill."""

    type: Literal["attempt"] = "attempt"
    run: int
    action: Literal["begin", "stop", "again"]


class Dispute(Request):
    """A trainee disputes a mark."""

    type: Literal["dispute"] = "dispute"
    session: str
    turn: int
    text: Annotated[_Words, Field(min_length=1)]


class Rewind(Request):
    """Asks for one moment of a replay, by its index or by a turn. The `Ack` has it as `moment`."""

    type: Literal["rewind"] = "rewind"
    session: str
    turn: int | None = None
    moment: Annotated[int, Field(ge=0)] = 0


class Download(Request):
    """The `Ack` has as `text` the file, in base64, of what this seat may see."""

    type: Literal["download"] = "download"
    frame: Literal["turns", "drafts", "drills", "gradebook"]
    suffix: Literal[".csv", ".xlsx", ".parquet"]


Teaching = Enlist | StartDrill | StartRound | Manage | Regrade
ClassMessage = Teaching | DrillAction | Dispute | ShowMarks | Rewind | Download
