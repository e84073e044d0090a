"""The events of a turn's way through its stages."""

from typing import Literal

from oz_jupyter.core.events.base import Body, Content
from oz_jupyter.core.events.drafts import DraftReady

StageCause = Literal["start", "passed", "revise", "out of rounds", "rerun", "skip", "continue", "edit"]
StageHold = Literal["hold", "pick", "by hand", "out of rounds", "operator"]


class StageEntered(Body):
    """Stages count from 0, and one past the last is the level's to decide. `carry` is the attempt that is the draft."""

    kind = "stage.entered"
    stage: int
    cause: StageCause
    carry: int | None = None
    feedback: Content[str | None] = None


class StagesLeft(Body):
    """A change of level, backend or kind has taken the turn out of its stages, so it is drafted afresh."""

    kind = "stage.left"


class StageHeld(Body):
    """A turn waits at a stage for the operator."""

    kind = "stage.held"
    stage: int
    cause: StageHold


class VerdictGiven(Body):
    """A reviewer, a check or the operator has judged a draft."""

    kind = "verdict.given"
    stage: int
    draft: int
    passed: bool
    attempt: int | None = None
    operator: str | None = None
    notes: Content[str] = ""


class ReviewReady(DraftReady):
    """What a reviewer wrote or a check printed, which is no draft of a reply."""

    kind = "review.ready"
