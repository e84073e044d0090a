"""What happens in training."""

from datetime import datetime
from typing import Literal

from oz_jupyter.core.events.base import Body, Content
from oz_jupyter.core.record import Record
from oz_jupyter.core.settings.backend import SIMULATED_KINDS
from oz_jupyter.features.training.scenario import Scenario

DRILL = "drill"
"""The kind of backend that plays a scenario's drafts and commands."""
SIMULATED_KINDS.add(DRILL)

ClassRole = Literal["operator", "participant", "observer"]


class Student(Record):
    """One person in a class, or somebody who trains alone."""

    name: str
    """No two have the same."""
    key: str | None = None
    mail: str | None = None
    """Those two are digests of `id` and `email`, by which a later roster is matched to this one."""
    id: str | None = None
    email: str | None = None
    username: str | None = None
    room: int | None = None
    """None for somebody who trains alone."""
    absent: bool = False


class ClassSeated(Body):
    """`students` are those who are new or changed."""

    kind = "class.seated"
    students: tuple[Student, ...]


class ClassArranged(Body):
    """The size of the class's rooms, and its limits."""

    kind = "class.arranged"
    size: int = 2
    agents: int = 8
    token_budget: int | None = None


class ClassPaused(Body):
    """The instructor has paused the class, or has let it go on."""

    kind = "class.paused"
    on: bool


class ClassTold(Body):
    """An empty text takes the message down."""

    kind = "class.told"
    text: str


class ClassMoved(Body):
    """On to a drill, a round or nothing. `run` is the first of a drill's, which a latecomer gets too."""

    kind = "class.moved"
    run: int | None = None


class ClassInterrupted(Body):
    """The server was down, which counts as a pause."""

    kind = "class.interrupted"
    since: datetime


class RunJoined(Body):
    """Makes a session part of a run, which is one trainee's go at a drill or one room's round.

    The key is kept in each session, so that it is erased with it.
    """

    kind = "run.joined"
    run: int
    drill: str | None
    seats: dict[str, ClassRole]
    round: int | None = None
    room: int | None = None
    seed: int = 0
    speed: float = 1.0
    planted: tuple[int, ...] = ()
    source: str | None = None
    """The session whose words it has."""
    scenario: Content[Scenario | None] = None


class RunBegun(Body):
    """The trainee has begun the run."""

    kind = "run.begun"


class RunVoided(Body):
    """It was reset, or Oz could not go on with it, so it is no attempt and its key stays hidden."""

    kind = "run.voided"
    trouble: Content[str | None] = None


class CodeChecked(Body):
    """The drill's check was run on a reply's code. `passed` is None if it could not be, and `output` then says why."""

    kind = "mark.checked"
    passed: bool | None
    output: Content[str] = ""


class MarkContested(Body):
    """A trainee disputes the mark of the event's turn."""

    kind = "mark.contested"
    text: Content[str] = ""


class MarkSettled(Body):
    """The instructor's ruling on the event's turn, or on `line` if the drill never reached it."""

    kind = "mark.settled"
    right: bool
    line: int | None = None
    note: Content[str] = ""
