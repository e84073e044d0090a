"""What happens next in a session without anybody asking."""

from typing import Literal

from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.events.drafts import DraftCancelled
from oz_jupyter.core.feature import Feature
from oz_jupyter.core.feature_list import features_of, first
from oz_jupyter.core.rules import delivery
from oz_jupyter.core.rules.attempts import budget_failure, next_slot, out_of_tokens, start_attempt
from oz_jupyter.core.rules.levels import first_slot, level_of
from oz_jupyter.core.rules.permission_requests import lapsed_requests
from oz_jupyter.core.state.agents import Work
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.state.turn import TurnState


def next_step(state: State, session: SessionState) -> list[PendingEvent]:
    """Return the events that follow from the state. The engine applies this after every change, until none does."""
    return (
        lapsed_requests(session)
        or first(_check(session, work) for work in session.pool.works.values())
        or _begin(session)
        or first(features_of(session).ask(Feature.next_step, state, session))
        or []
    )


def _check(session: SessionState, work: Work) -> list[PendingEvent]:
    """Cancel an attempt that is no longer wanted."""
    turn, attempt, level = work.turn, work.attempt, level_of(session, work.turn)

    def cancel(cause: Literal["turn closed", "settings changed", "overtaken"]) -> list[PendingEvent]:
        return [PendingEvent(DraftCancelled(attempt=attempt.number, cause=cause), turn.number)]

    in_shadow = turn in session.pool.unshadowed and level == "shadow" and session.status == "open"
    if turn not in session.waiting and not in_shadow:
        return cancel("turn closed")
    if turn.held or attempt.number <= max(turn.review.asked_again, turn.pipeline.entered if turn.pipeline else 0):
        return cancel("overtaken")
    verdicts = features_of(session).ask(Feature.keeps_attempt, session, work)
    kept = next((verdict for verdict in verdicts if verdict is not None), None)
    if kept is None:
        kept = attempt.slot in (first_slot(session, turn.kind), "fallback")
    if level == "manual" or not kept or attempt.definition != session.settings.at(attempt.slot):
        return cancel("settings changed")
    running = any(tool.status == "running" for tool in attempt.tools.values())
    # A tool's result would go to the model in one more call. A draft that needs none is paid for, so it may finish.
    if running and out_of_tokens(session, attempt.slot):
        return [budget_failure(session, turn, attempt.number)]
    return []


def _begin(session: SessionState) -> list[PendingEvent]:
    """Start or release a draft. Later turns wait, so that their drafts follow from what was really said."""
    if work := session.work:
        return _advance(session, work.turn)
    if session.status != "open":
        return []
    for turn in session.pool.unshadowed:
        owed = level_of(session, turn) == "shadow" and all(attempt.status == "cancelled" for attempt in turn.attempts)
        if owed and not turn.awaits_words and (events := _first_try(session, turn)):
            return events
    for turn in session.open_turns.values():
        level = level_of(session, turn)
        if turn.reply.outgoing or turn.reply.covered:
            return []
        if level == "manual" or turn.reply.with_product:
            continue
        if turn.awaits_words:
            return []
        if events := _advance(session, turn):
            return events
        if ready := turn.attempt("ready"):
            return delivery.release(session, turn, ready, "automatic") if level == "auto" and turn.releasable else []
        if turn.held:
            return []
        if not turn.pipeline and (events := _first_try(session, turn)):
            return events
        # It is with the operator, and there may be none: one failure must not end the session.
    return []


def _advance(session: SessionState, turn: TurnState) -> list[PendingEvent]:
    return first(features_of(session).ask(Feature.advance, session, turn)) or []


def _first_try(session: SessionState, turn: TurnState) -> list[PendingEvent]:
    slots = [first_slot(session, turn.kind), *([] if level_of(session, turn) == "shadow" else ["fallback"])]
    slot = next_slot(session, turn.attempts[turn.review.asked_again :], slots)
    return start_attempt(session, turn, slot) if slot else []
