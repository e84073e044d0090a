"""A turn's stages as the operator is sent them."""

from typing import Self

from oz_jupyter.core.events.drafts import AttemptRole
from oz_jupyter.core.feature import TurnViewPart
from oz_jupyter.core.record import Record
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.features.stages.events import StageHold
from oz_jupyter.features.stages.state import flow_of


class StageView(Record):
    """One stage."""

    role: AttemptRole
    who: str
    rounds: int
    """How often it has sent the draft back."""


class FlowView(Record):
    """A turn's stages, and which it is at."""

    stages: list[StageView]
    stage: int
    held: StageHold | None
    feedback: str | None
    """The notes that the draft is being revised with."""


class StagesTurnView(TurnViewPart):
    """Where a turn is among its stages."""

    flow: FlowView | None

    @classmethod
    def of(cls, session: SessionState, turn: TurnState) -> Self:
        if (flow := flow_of(turn)) is None:
            return cls(flow=None)
        stages = [
            StageView(role=stage.role, who=stage.label, rounds=flow.rounds.get(at, 0))
            for at, stage in enumerate(flow.stages)
        ]
        return cls(flow=FlowView(stages=stages, stage=flow.stage, held=flow.held, feedback=flow.feedback))
