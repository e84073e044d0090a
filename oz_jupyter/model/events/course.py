"""The events of a session's way through a design."""

from datetime import datetime
from typing import Literal

from pydantic import Field, JsonValue

from oz_jupyter.model.design.counterbalance import Row
from oz_jupyter.model.events import Body, Content

Direction = Literal["pause", "resume", "extend", "skip", "repeat", "back", "stop"]
BlockOutcome = Literal["submitted", "timed out", "skipped", "repeated", "ended"]


class OfCourse(Body):
    pass


class DesignRenewed(OfCourse):
    """Nothing had happened in the session, so it starts again on the study's latest design."""

    kind = "session.redesigned"
    design: str


class Enrolled(OfCourse):
    """Through the open link. `visit` is the hash of a secret that only their browser has."""

    kind = "participant.enrolled"
    visit: str
    recruiter_id: Content[str | None] = None
    recruiter_hash: str | None = None
    """Outlasts a withdrawal, so that the id cannot enrol again. Its key is kept outside the study's folder."""


class ParticipantArrived(OfCourse):
    kind = "participant.arrived"


class ParticipantLeft(OfCourse):
    kind = "participant.left"


class RowTaken(OfCourse):
    kind = "plan.taken"
    row: Row


class StepEntered(OfCourse):
    kind = "step.entered"
    index: int
    step: str


class StepLeft(OfCourse):
    kind = "step.left"
    to: int


class ConsentAnswered(OfCourse):
    kind = "consent.answered"
    agreed: bool
    again: bool = False


class FormAnswered(OfCourse):
    kind = "form.answered"
    form: str
    index: int | None = None
    """Its step, if the answers came after that was left."""
    answers: Content[dict[str, JsonValue]] = Field(default_factory=dict)


class WaitOverran(OfCourse):
    kind = "wait.overran"


class BlockPrepared(OfCourse):
    """The files that its settings name have been read."""

    kind = "block.prepared"


class BlockStarted(OfCourse):
    kind = "block.started"
    block: int


class BlockEnded(OfCourse):
    kind = "block.ended"
    block: int
    outcome: BlockOutcome


class CodeSubmitted(OfCourse):
    """`entry` tells apart two goes at one block. With no word from the browser, the code is replayed from the log."""

    kind = "code.submitted"
    entry: int
    source: Literal["participant", "log", "late"]
    cells: Content[tuple[str, ...]] = ()
    typed_at: datetime | None = None
    """When that copy was last changed, if that is known."""


class TestsRun(OfCourse):
    """`success` is None if they could not be run, and `output` then says why."""

    kind = "tests.run"
    entry: int
    success: Content[bool | None] = None
    passed: Content[int | None] = None
    total: Content[int | None] = None
    output: Content[str] = ""


class Deviated(OfCourse):
    """A departure from the design.

    `override` is a live change to the settings in `keys`, `takeover` a person's reply at `auto`, and `changed file` a
    new version of a file that a setting names.
    """

    kind = "step.deviated"
    action: Direction | Literal["override", "takeover", "changed file"]
    step: str
    operator: str
    minutes: float | None = None
    keys: tuple[str, ...] = ()
    reason: Content[str | None] = None


class FilesRead(OfCourse):
    """The session now uses these versions of files that its settings name, each given as a hash."""

    kind = "files.read"
    versions: Content[dict[str, str]] = Field(default_factory=dict)


class Outage(OfCourse):
    """The server was down, asleep or unable to write from `since` on. A running block gets that time back."""

    kind = "server.outage"
    since: datetime
    seconds: float


class AsideSaid(OfCourse):
    """Between the participant and the researcher. With no `operator`, the participant said it."""

    kind = "aside.said"
    operator: str | None
    text: Content[str] = ""


class SessionExcluded(OfCourse):
    kind = "session.excluded"
    on: bool
    reason: Content[str | None] = None


class CopiesListed(OfCourse):
    """Where a withdrawn participant's words may still be, out of Oz's reach."""

    kind = "copies.listed"
    copies: tuple[str, ...]
    task_folders: tuple[str, ...] = ()
    """Those that a side panel may have made in any of their sittings, and is to delete."""
    recruiter_hash: str | None = None
    """For an enrolment that was logged without one, since the id itself is about to be erased."""
