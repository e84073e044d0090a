"""Who makes the next attempt at a turn, within the session's budget."""

from collections.abc import Sequence

from oz_jupyter.core.events.base import Actor, PendingEvent
from oz_jupyter.core.events.drafts import AttemptRole, DraftFailed, DraftRejected, DraftStarted
from oz_jupyter.core.settings.settings import AgentSlot
from oz_jupyter.core.state.attempt import Attempt
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.turn import TurnState


def next_slot(session: SessionState, tried: Sequence[Attempt], slots: Sequence[AgentSlot]) -> AgentSlot | None:
    """Return the slot that should try next: each of `slots` in turn, once, for as long as they fail."""
    settings = session.settings
    for slot in slots:
        last = next(
            (attempt for attempt in reversed(tried) if attempt.slot == slot and attempt.status != "cancelled"), None
        )
        if (
            last is None
            or last.status == "rejected"
            or (last.status == "failed" and last.definition != settings.at(slot))
        ):
            return None if settings.at(slot).kind == "human" else slot
        if last.failure == "budget" and not out_of_tokens(session, slot):
            return slot
        if last.status != "failed" or last.failure == "interrupted":
            break
    return None


def start_attempt(
    session: SessionState, turn: TurnState, slot: AgentSlot, stage: int = 0, role: AttemptRole = "generate"
) -> list[PendingEvent]:
    """Return the events that start a slot's attempt at a turn."""
    backend, number = session.settings.at(slot), len(turn.attempts) + 1
    started = DraftStarted(
        attempt=number, backend=backend.name, rehearsal=backend.rehearsal, post=slot, stage=stage, role=role
    )
    return [
        PendingEvent(started, turn.number),
        *([budget_failure(session, turn, number)] if out_of_tokens(session, slot) else []),
    ]


def try_again(turn: TurnState, attempt: Attempt, note: str | None, actor: Actor) -> list[PendingEvent]:
    """Reject an attempt, so that another follows."""
    rejected = DraftRejected(attempt=attempt.number, note=note)
    bodies = (rejected, turn.pipeline.retry(attempt)) if turn.pipeline else (rejected,)
    return [PendingEvent(body, turn.number, actor) for body in bodies]


def out_of_tokens(session: SessionState, slot: AgentSlot) -> bool:
    """Return whether the session's budget keeps a slot's backend from working."""
    backend = session.settings.at(slot)
    return session.over_budget and backend.kind != "check" and not (slot == "fallback" and backend.free)


def budget_failure(session: SessionState, turn: TurnState, attempt: int) -> PendingEvent:
    """Return the event that fails an attempt for lack of tokens."""
    used = f"{'an estimated ' if session.usage.estimated_tokens else ''}{session.usage.spent:,}"
    reason = (
        f"This session has used {used} tokens, and its token_budget is {session.settings.token_budget:,}. "
        "Answer by hand, or raise it with session.set(token_budget=...)."
    )
    return PendingEvent(DraftFailed(attempt=attempt, cause="budget", reason=reason), turn.number)
