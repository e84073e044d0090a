"""The events of a session's way through a design."""

from datetime import datetime
from typing import Literal

from pydantic import Field, JsonValue

from oz_jupyter.core.events.base import Body, Content
from oz_jupyter.features.procedure.design.counterbalance import Allocation

Direction = Literal["pause", "resume", "extend", "skip", "repeat", "back", "stop"]
BlockOutcome = Literal["submitted", "timed out", "skipped", "repeated", "ended"]
VisitAct = Literal["looked", "declined", "went back"]
FINISHED = ("submitted", "timed out")


class Enrolled(Body):
    """Through the open link. `visit` is the hash of a secret that only their browser has."""

    kind = "participant.enrolled"
    visit: str
    recruiter_id: Content[str | None] = None
    recruiter_hash: str | None = None
    """Outlasts a withdrawal, so that the id cannot enrol again. Its key is kept outside the study's folder."""


class VisitCounted(Body):
    """Somebody has opened the open link, said no to it, or taken that back. Nothing says who."""

    kind = "visit.counted"
    act: VisitAct


class ParticipantArrived(Body):
    """One of the participant's panels has connected."""

    kind = "participant.arrived"


class ParticipantLeft(Body):
    """The last of the participant's panels has gone."""

    kind = "participant.left"


class RowTaken(Body):
    """The session has been given its row of the plan."""

    kind, exclusive = "plan.taken", True
    row: Allocation


class StepEntered(Body):
    """The session has entered a step."""

    kind = "step.entered"
    index: int
    step: str


class StepLeft(Body):
    """The session has left its step, for the one with that index."""

    kind = "step.left"
    to: int


class ConsentAnswered(Body):
    """The participant's answer to the consent text, or with `again` to the question after the debrief."""

    kind = "consent.answered"
    agreed: bool
    again: bool = False


class FormAnswered(Body):
    """The participant's answers to a form."""

    kind = "form.answered"
    form: str
    index: int | None = None
    """Its step, if the answers came after that was left."""
    answers: Content[dict[str, JsonValue]] = Field(default_factory=dict)


class FormRetried(Body):
    """A try at a form had wrong answers, and the participant has another."""

    kind = "form.retried"
    form: str
    answers: Content[dict[str, JsonValue]] = Field(default_factory=dict)


class TurnedAway(Body):
    """The answers to a form have ended the study for this participant."""

    kind = "participant.turned_away"
    ending: Literal["screened out", "failed a check"]


class WaitOverran(Body):
    """The participant has waited longer than `waiting_room` allows."""

    kind = "wait.overran"


class DayOpened(Body):
    """The break is over, so the participant can begin the next day."""

    kind = "day.opened"


class BlockPrepared(Body):
    """The files that its settings name have been read."""

    kind = "block.prepared"


class BlockStarted(Body):
    """The participant has begun a block, which starts its clock."""

    kind = "block.started"
    block: int


class BlockEnded(Body):
    """A block is over."""

    kind = "block.ended"
    block: int
    outcome: BlockOutcome


class CodeSubmitted(Body):
    """`entry` tells apart two goes at one block. With no word from the browser, the code is replayed from the log."""

    kind = "code.submitted"
    entry: int
    source: Literal["participant", "log", "late"]
    cells: Content[tuple[str, ...]] = ()
    typed_at: datetime | None = None
    """When that copy was last changed, if that is known."""


class TestsRun(Body):
    """`success` is None if they could not be run, and `output` then says why."""

    kind = "tests.run"
    entry: int
    success: Content[bool | None] = None
    passed: Content[int | None] = None
    total: Content[int | None] = None
    output: Content[str] = ""


class Deviated(Body):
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


class FilesRead(Body):
    """The session now uses these versions of files that its settings name, each given as a hash."""

    kind = "files.read"
    versions: Content[dict[str, str]] = Field(default_factory=dict)


class AsideSaid(Body):
    """Between the participant and the researcher. With no `operator`, the participant said it."""

    kind = "aside.said"
    operator: str | None
    text: Content[str] = ""


class SessionExcluded(Body):
    """The session is excluded from the analysis, or is no longer."""

    kind = "session.excluded"
    on: bool
    reason: Content[str | None] = None
