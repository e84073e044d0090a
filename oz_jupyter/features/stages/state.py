"""Where each turn is among its stages."""

from dataclasses import dataclass

from oz_jupyter.core.events.base import Body, Event
from oz_jupyter.core.folds.drafts import fold_ready
from oz_jupyter.core.state.attempt import Attempt, Pipeline
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.core.tables import Folds, turn_of
from oz_jupyter.features.stages.events import ReviewReady, StageEntered, StageHeld, StageHold, StagesLeft, VerdictGiven
from oz_jupyter.features.stages.settings import Stage, stages_of

folds = Folds()
folds.on(ReviewReady)(fold_ready)


@dataclass(slots=True, eq=False)
class StageFlow(Pipeline):
    """Where a turn is among its stages."""

    stages: tuple[Stage, ...]
    stage: int
    rounds: dict[int, int]
    """How often each stage has sent the draft back."""
    held: StageHold | None = None

    @property
    def waiting(self) -> bool:
        return self.held is not None

    @property
    def finished(self) -> bool:
        return self.stage >= len(self.stages)

    def holdup(self) -> str:
        return f"It waits at stage {self.stage + 1} for the operator: use the operator panel or turn.steer()."

    def candidates(self, drafts: list[Attempt]) -> list[Attempt]:
        if self.stage == 0 and (drafts or any(stage.by_hand for stage in self.stages[:1])):
            return drafts
        # Until a backend's revision is ready, the draft that was sent back still stands.
        return [self.carry] if self.carry and self.carry.status == "ready" else []

    def retry(self, rejected: Attempt) -> Body:
        """After a draft, from the first stage. After a failure, the same stage again."""
        if rejected.status != "failed":
            return StageEntered(stage=0, cause="start")
        return StageEntered(stage=rejected.stage, cause="rerun", carry=self.carry.number if self.carry else None)


def flow_of(turn: TurnState) -> StageFlow | None:
    """Return where a turn is among its stages, if it is in any."""
    return turn.pipeline if isinstance(turn.pipeline, StageFlow) else None


@folds.on(StageEntered)
def _entered(session: SessionState, body: StageEntered, event: Event) -> None:
    turn = turn_of(session, event)
    before = flow_of(turn) if body.cause != "start" else None
    rounds = dict(before.rounds) if before else {}
    if before and body.cause == "revise":
        rounds[before.stage] = rounds.get(before.stage, 0) + 1
    entered = (
        before.entered if before and body.cause == "continue" and before.stage == body.stage else len(turn.attempts)
    )
    carry = turn.attempts[body.carry - 1] if body.carry else None
    feedback = (body.feedback or "") if body.cause == "revise" else body.feedback
    turn.pipeline = StageFlow(entered, carry, feedback, stages_of(session.settings), body.stage, rounds)
    turn.review.moved_at = event.time
    turn.review.stepped_in |= event.actor == "operator" and body.cause in ("revise", "edit")


@folds.on(StagesLeft)
def _left(session: SessionState, body: StagesLeft, event: Event) -> None:
    turn = turn_of(session, event)
    for attempt in turn.attempts[-1:]:
        if (attempt.role, attempt.status) == ("generate", "ready"):
            attempt.status = "cancelled"
    turn.pipeline, turn.review.asked_again = None, len(turn.attempts)


@folds.on(StageHeld)
def _held(session: SessionState, body: StageHeld, event: Event) -> None:
    if flow := flow_of(turn_of(session, event)):
        flow.held = body.cause


@folds.on(VerdictGiven)
def _verdict(session: SessionState, body: VerdictGiven, event: Event) -> None:
    turn = turn_of(session, event)
    turn.attempts[body.draft - 1].passed = body.passed
    if body.attempt:
        judge = turn.attempts[body.attempt - 1]
        judge.passed, judge.note = body.passed, body.notes
