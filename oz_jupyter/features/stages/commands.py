"""How the operator steps in at a stage."""

from typing import Literal

from oz_jupyter.core.commands import LongText, OnTurn
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.events.drafts import DraftFlagged, DraftReady, DraftStarted
from oz_jupyter.core.parts import extras_of, parts_of
from oz_jupyter.core.rules.holds import objection
from oz_jupyter.core.rules.refusals import check_words, open_turn
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.state.attempt import Attempt
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.core.tables import Commands
from oz_jupyter.features.stages.events import ReviewReady, StageEntered, StageHeld, VerdictGiven
from oz_jupyter.features.stages.flow import enter_stage, is_staged
from oz_jupyter.features.stages.state import flow_of

commands = Commands()


class Steer(OnTurn):
    """Steps in at a stage. `stage` is the one that the operator saw, and `attempt` picks a candidate."""

    answers_participant = True
    type: Literal["steer"] = "steer"
    action: Literal["hold", "continue", "skip", "rerun", "revise", "edit"]
    stage: int | None = None
    attempt: int | None = None
    text: LongText | None = None


@commands.on(Steer)
def _steer(state: State, session: SessionState, seat: Seat, command: Steer) -> list[PendingEvent]:
    turn, operator = open_turn(session, command.turn, seat), seat.who
    if command.action == "edit":
        check_words(state, session, command.text or "")
    flow, number = flow_of(turn), turn.number
    if flow is None or not is_staged(session, turn):
        raise OzError(f"Turn {number} is not going through stages.")
    if command.stage not in (None, flow.stage):
        raise OzError(f"Turn {number} has moved on to another stage, so nothing was done.")
    here, done, draft = flow.stage, flow.stage >= len(flow.stages), turn.offered
    if command.attempt is not None:
        draft = next((draft for draft in turn.candidates if draft.number == command.attempt), None)
    match command.action:
        case "hold":
            return [] if flow.held else [PendingEvent(StageHeld(stage=here, cause="operator"), number, "operator")]
        case "rerun":
            again = min(here, len(flow.stages) - 1)
            return [enter_stage(turn, again, "rerun", flow.carry, flow.feedback if again == 0 else None, "operator")]
        case "edit" if (command.text or "").strip():
            return _edit(session, turn, here, draft, command.text or "", operator)
        case "revise" if draft:
            judged_so = [attempt.note for attempt in turn.tried if attempt.passed is False and attempt.note]
            notes = command.text or "\n".join(judged_so)
            verdict = _verdict_by_hand(turn, here, draft, operator, passed=False, notes=notes)
            return [*verdict, enter_stage(turn, 0, "revise", draft, notes, "operator")]
        case "continue" if not flow.held:
            raise OzError(f'Turn {number} is not held, so there is nothing to continue. "skip" passes over a stage.')
        case "continue" if flow.held == "operator" and not done:
            return [enter_stage(turn, here, "continue", flow.carry, flow.feedback, "operator")]
        case "continue" | "skip" if draft and (flow.held or not done):
            judged = command.action == "continue" and flow.held == "by hand"
            onward = enter_stage(turn, min(here + 1, len(flow.stages)), command.action, draft, None, "operator")
            return [*(_verdict_by_hand(turn, here, draft, operator, passed=True) if judged else []), onward]
    raise OzError(
        f"Turn {number} has no draft to do that with yet." if draft is None else "There is nothing to do that to."
    )


def _verdict_by_hand(
    turn: TurnState, stage: int, draft: Attempt, operator: str, *, passed: bool, notes: str = ""
) -> list[PendingEvent]:
    """It is an attempt like any other reviewer's, and so a row of `drafts()`."""
    number = len(turn.attempts) + 1
    started = DraftStarted(
        attempt=number, backend="human", rehearsal=False, post="operator", stage=stage, role="review", operator=operator
    )
    verdict = VerdictGiven(
        stage=stage, draft=draft.number, passed=passed, attempt=number, operator=operator, notes=notes
    )
    ready = ReviewReady(attempt=number, parts=parts_of(notes))
    return [PendingEvent(body, turn.number, "operator") for body in (started, ready, verdict)]


def _edit(
    session: SessionState, turn: TurnState, stage: int, before: Attempt | None, text: str, operator: str
) -> list[PendingEvent]:
    """The operator's version takes the draft's place. A reviewer that was at work, or had judged, sees it afresh."""
    number = len(turn.attempts) + 1
    started = DraftStarted(
        attempt=number,
        backend=before.backend if before else "human",
        rehearsal=bool(before and before.rehearsal),
        post="operator",
        stage=stage,
        operator=operator,
    )
    ready = DraftReady(attempt=number, parts=(*parts_of(text), *extras_of(before.draft or () if before else ())))
    entered = StageEntered(stage=max(stage, 1), cause="edit", carry=number)
    flagged = [DraftFlagged(attempt=number, reason=leak)] if (leak := objection(session, ready.parts)) else []
    return [PendingEvent(body, turn.number, "operator") for body in (started, ready, *flagged, entered)]
