"""How the events about routes, stages, pacing and operators change a session."""

from datetime import timedelta

from oz_jupyter.model import events as e
from oz_jupyter.model.folds.folding import Folds, turn_of
from oz_jupyter.model.state.session import Remark, SessionState
from oz_jupyter.model.state.turn import Flow, Outgoing

on = Folds()


@on(e.TurnRouted)
def _routed(session: SessionState, body: e.TurnRouted, event: e.Event) -> None:
    turn = turn_of(session, event)
    turn.kind, turn.route, turn.moved_at = body.request, body, event.time


@on(e.TurnPaced)
def _paced(session: SessionState, body: e.TurnPaced, event: e.Event) -> None:
    turn_of(session, event).target_s = body.target_s


@on(e.FaultPlanned)
def _fault_planned(session: SessionState, body: e.FaultPlanned, event: e.Event) -> None:
    turn_of(session, event).fault = body.fault


@on(e.FaultDelivered)
def _fault_delivered(session: SessionState, body: e.FaultDelivered, event: e.Event) -> None:
    turn_of(session, event).fault_delivered = True


@on(e.FaultTested)
def _fault_tested(session: SessionState, body: e.FaultTested, event: e.Event) -> None:
    turn = turn_of(session, event)
    turn.fault_fails = body.fails
    session.untested = [each for each in session.untested if each is not turn]


@on(e.TurnHalted)
def _halted(session: SessionState, body: e.TurnHalted, event: e.Event) -> None:
    turn_of(session, event).halted = True


@on(e.TurnClaimed)
def _claimed(session: SessionState, body: e.TurnClaimed, event: e.Event) -> None:
    turn_of(session, event).holder = body.holder


@on(e.DraftRequested)
def _requested(session: SessionState, body: e.DraftRequested, event: e.Event) -> None:
    turn = turn_of(session, event)
    for draft in turn.candidates:
        draft.status = "rejected"
    turn.gist, turn.asked_again, turn.flow = body.gist, len(turn.attempts), None


@on(e.DraftFlagged)
def _flagged(session: SessionState, body: e.DraftFlagged, event: e.Event) -> None:
    turn_of(session, event).attempts[body.attempt - 1].leak = body.reason or "It was held."


@on(e.StageEntered)
def _entered(session: SessionState, body: e.StageEntered, event: e.Event) -> None:
    turn = turn_of(session, event)
    before = turn.flow if body.cause != "start" else None
    rounds = dict(before.rounds) if before else {}
    if before and body.cause == "revise":
        rounds[before.stage] = rounds.get(before.stage, 0) + 1
    entered = (
        before.entered if before and body.cause == "continue" and before.stage == body.stage else len(turn.attempts)
    )
    carry = turn.attempts[body.carry - 1] if body.carry else None
    feedback = (body.feedback or "") if body.cause == "revise" else body.feedback
    turn.flow = Flow(session.settings.stages, body.stage, entered, carry, feedback, rounds)
    turn.moved_at = event.time
    turn.stepped_in |= event.actor == "operator" and body.cause in ("revise", "edit")


@on(e.StagesLeft)
def _left(session: SessionState, body: e.StagesLeft, event: e.Event) -> None:
    turn = turn_of(session, event)
    for attempt in turn.attempts[-1:]:
        if (attempt.role, attempt.status) == ("generate", "ready"):
            attempt.status = "cancelled"
    turn.flow, turn.asked_again = None, len(turn.attempts)


@on(e.StageHeld)
def _held(session: SessionState, body: e.StageHeld, event: e.Event) -> None:
    if flow := turn_of(session, event).flow:
        flow.held = body.cause


@on(e.VerdictGiven)
def _verdict(session: SessionState, body: e.VerdictGiven, event: e.Event) -> None:
    turn = turn_of(session, event)
    turn.attempts[body.draft - 1].passed = body.passed
    if body.attempt:
        judge = turn.attempts[body.attempt - 1]
        judge.passed, judge.note = body.passed, body.notes


@on(e.ReplyDecided)
def _decided(session: SessionState, body: e.ReplyDecided, event: e.Event) -> None:
    turn = turn_of(session, event)
    aimed = (turn.asked_at or event.time) + timedelta(seconds=turn.target_s or 0)
    starts = max(aimed, event.time + timedelta(seconds=body.undo_s)) + timedelta(seconds=body.delay_s)
    session.note_shadow(turn)
    turn.outgoing, turn.decided_at = Outgoing(body, starts), event.time
    for number in body.covers:
        session.turns[number].covered = True
        session.changed.touch(number, event.seq)


@on(e.ReplyUndone)
def _undone(session: SessionState, body: e.ReplyUndone, event: e.Event) -> None:
    turn = turn_of(session, event)
    for number in turn.outgoing.decided.covers if turn.outgoing else ():
        session.turns[number].covered = False
        session.changed.touch(number, event.seq)
    turn.outgoing, turn.decided_at, turn.halted, turn.shadowed = None, None, True, False


@on(e.SessionPaused)
def _paused(session: SessionState, body: e.SessionPaused, event: e.Event) -> None:
    session.paused, session.moved_at = body.on, event.time
    session.touch_open(event.seq)


@on(e.ClocksRestarted)
def _clocks_restarted(session: SessionState, body: e.ClocksRestarted, event: e.Event) -> None:
    session.moved_at = event.time
    session.touch_open(event.seq)


@on(e.CannedLoaded)
def _canned_loaded(session: SessionState, body: e.CannedLoaded, event: e.Event) -> None:
    session.canned, session.tools_changed = body.replies, event.seq


@on(e.CannedSaved)
def _canned_saved(session: SessionState, body: e.CannedSaved, event: e.Event) -> None:
    session.saved, session.tools_changed = (*session.saved, *body.replies), event.seq


@on(e.Remarked)
def _remarked(session: SessionState, body: e.Remarked, event: e.Event) -> None:
    session.remarks.append(Remark(body, event.time, event.turn))
    session.tools_changed = event.seq


@on(e.ExamplesGiven)
def _examples_given(session: SessionState, body: e.ExamplesGiven, event: e.Event) -> None:
    session.quotes |= set(body.sessions)


@on(e.ExamplesRecalled)
def _examples_recalled(session: SessionState, body: e.ExamplesRecalled, event: e.Event) -> None:
    session.epoch += 1
