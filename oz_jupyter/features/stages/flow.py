"""Takes a turn through its stages: who works next, and what a verdict comes to."""

from oz_jupyter.core.events.base import Actor, PendingEvent
from oz_jupyter.core.rules.attempts import next_slot, start_attempt
from oz_jupyter.core.rules.levels import level_of, replaces_backend
from oz_jupyter.core.settings.levels import BY_HAND, UNREVIEWED
from oz_jupyter.core.state.attempt import Attempt
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.features.faults.feature import fault_of
from oz_jupyter.features.stages.events import StageCause, StageEntered, StageHeld
from oz_jupyter.features.stages.settings import Stage, stage_slot, stages_of
from oz_jupyter.features.stages.state import StageFlow, flow_of


def is_staged(session: SessionState, turn: TurnState) -> bool:
    """Return whether a turn's drafts go through stages just now."""
    return replaces_backend(session, turn.kind) and level_of(session, turn) not in BY_HAND


def is_unjudged(session: SessionState, turn: TurnState) -> bool:
    """Return whether a turn has yet to begin the stages that it must pass. A rule's fixed words have none."""
    if not is_staged(session, turn) or (turn.prompt is None and turn.offered and turn.offered.backend == "rule"):
        return False
    return (flow := flow_of(turn)) is None or flow.stages != stages_of(session.settings)


def advance_stages(session: SessionState, turn: TurnState) -> list[PendingEvent]:
    """Return the events that move a turn to its next stage, or none while a stage runs or waits for a person."""
    stages, flow = stages_of(session.settings), flow_of(turn)
    if flow is None or flow.stages != stages:
        return [enter_stage(turn, 0, "start")]
    if flow.held or flow.stage >= len(stages):
        return []
    stage, tried = stages[flow.stage], turn.tried
    ready = [attempt for attempt in tried if attempt.status == "ready"]
    if stage.by_hand and not ready:
        return [PendingEvent(StageHeld(stage=flow.stage, cause="by hand"), turn.number)]
    if stage.role == "generate":
        return _generate(session, turn, flow, tried, ready)
    if ready:
        return _after_verdict(turn, flow, stage, ready[-1])
    slot = next_slot(session, tried, [stage_slot(flow.stage, 0)])
    return start_attempt(session, turn, slot, flow.stage, stage.role) if slot else []


def _generate(
    session: SessionState, turn: TurnState, flow: StageFlow, tried: list[Attempt], ready: list[Attempt]
) -> list[PendingEvent]:
    stage = flow.stages[0]
    slots = [stage_slot(0, at) for at in range(len(stage.backends))]
    if flow.carry and flow.feedback is not None:  # Only the one that was picked is revised.
        slots = [flow.carry.slot if flow.carry.slot in slots else slots[0]]
    if not any(attempt.operator for attempt in ready):
        for slot in slots:
            if next_slot(session, tried, [slot]):
                return start_attempt(session, turn, slot, 0, "generate")
    unasked = level_of(session, turn) in UNREVIEWED
    best = min(ready, key=lambda draft: (bool(draft.leak), draft.slot), default=None)
    settled = unasked and not stage.hold and best and not best.leak
    if not settled and any(attempt.status == "drafting" for attempt in tried):
        return []
    if best is None:
        spare = next_slot(session, tried, [*slots, "fallback"])
        return start_attempt(session, turn, spare, 0, "generate") if spare else []
    if (len(ready) > 1 and not unasked) or (stage.hold and not ready[0].operator):
        return [PendingEvent(StageHeld(stage=0, cause="pick" if len(ready) > 1 else "hold"), turn.number)]
    return [enter_stage(turn, 1, "passed", best)]


def _after_verdict(turn: TurnState, flow: StageFlow, stage: Stage, judged: Attempt) -> list[PendingEvent]:
    if stage.hold:
        return [PendingEvent(StageHeld(stage=flow.stage, cause="hold"), turn.number)]
    if judged.passed:
        return [enter_stage(turn, flow.stage + 1, "passed", flow.carry)]
    if stage.role == "check" and (fault := fault_of(turn)) and fault.kind == "bug":  # It is meant to fail.
        return [enter_stage(turn, flow.stage + 1, "skip", flow.carry)]
    if flow.rounds.get(flow.stage, 0) < stage.rounds:
        return [enter_stage(turn, 0, "revise", flow.carry, judged.note or "It did not pass its review.")]
    if stage.otherwise == "continue":
        return [enter_stage(turn, flow.stage + 1, "out of rounds", flow.carry)]
    return [PendingEvent(StageHeld(stage=flow.stage, cause="out of rounds"), turn.number)]


def enter_stage(
    turn: TurnState,
    stage: int,
    cause: StageCause,
    carry: Attempt | None = None,
    feedback: str | None = None,
    actor: Actor = "oz",
) -> PendingEvent:
    """Return the event that puts a turn in a stage."""
    entered = StageEntered(stage=stage, cause=cause, carry=carry.number if carry else None, feedback=feedback)
    return PendingEvent(entered, turn.number, actor)
