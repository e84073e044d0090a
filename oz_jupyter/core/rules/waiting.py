"""What somebody who waits on a turn is told."""

from dataclasses import dataclass
from typing import Literal

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.agents import PermissionAsked
from oz_jupyter.core.parts import text_of
from oz_jupyter.core.rules.levels import level_of
from oz_jupyter.core.state.agents import PendingPermission
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.turn import TurnState

Awaited = Literal["reply", "draft", "permission", "results"]
NOUNS = {"reply": "reply", "draft": "draft", "permission": "request for permission", "results": "result of a tool call"}


@dataclass(frozen=True)
class WaitResult:
    """What somebody was waiting for."""

    text: str
    attempt: int | None = None
    permission: PermissionAsked | None = None


def outcome(session: SessionState, turn: TurnState, awaited: Awaited) -> WaitResult | None:
    """Return what is awaited of a turn, or None while it may still come. Raises once it cannot."""
    if session.status == "withdrawn":
        raise OzError(f"Session {session.id!r} was withdrawn, and its content erased.")
    covering, ready = session.turns[turn.reply.merged_into or turn.number], turn.attempt("ready")
    if awaited == "reply" and covering.status == "answered":
        return WaitResult(text_of(covering.reply.whole))
    if awaited == "draft" and ready:
        return WaitResult(text_of(ready.draft or ()), ready.number)
    if awaited == "results" and turn.reply.rounds and not (turn.reply.with_product or turn.reply.outgoing):
        return WaitResult("")
    if turn.status != "open" and not (
        awaited == "draft" and turn in session.pool.unshadowed and session.status == "open"
    ):
        raise OzError(f"Turn {turn.number} ended without a {NOUNS[awaited]}: it is {turn.status}.")
    if awaited == "permission" and (pending := _pending(session, turn)):
        return WaitResult("", permission=pending.asked)
    return None


def oldest_message(session: SessionState) -> int | None:
    """Return the number of the oldest turn whose message waits for a reply, once its words are known."""
    turn = next((turn for turn in session.waiting if turn.prompt is not None), None)
    return turn.number if turn and not turn.awaits_words else None


def holdup(session: SessionState, turn: TurnState) -> str:
    """Return what a turn is waiting for, and what to do about it."""
    if (pending := _pending(session, turn)) and pending.referred:
        return "It waits for the participant to allow or deny. turn.wait_permission() can play them."
    if pending:
        return f"A call of {pending.asked.name} waits for permission: use the operator panel or turn.wait_permission()."
    if failed := turn.attempt("failed"):
        return f"The backend failed, so it waits for the operator: {failed.reason}"
    if turn.reply.with_product:
        return "It waits for the participant's product to run its tool calls."
    if turn.reply.outgoing or turn.reply.covered:
        return "Its reply is settled, and waits for its time."
    if turn.awaits_words:
        return "What the participant said is still being written down."
    if level_of(session, turn) == "shadow":
        return "At level shadow the operator writes the reply: use the operator panel or session.reply()."
    if (draft := turn.attempt("ready")) and draft.leak:
        return f"Its draft is held for the operator. {draft.leak}"
    if turn.pipeline and turn.held:
        return turn.pipeline.holdup()
    if turn.attempt("ready"):
        return "Its draft waits for the operator: use the operator panel or turn.approve()."
    if level_of(session, turn) == "manual":
        return "No backend is asked at level manual: use the operator panel or session.reply()."
    if (attempt := turn.attempt("drafting")) and (agent := session.pool.agents[attempt.slot]).status == "waiting":
        return agent.reason or ""
    return "The backend is still at work." if turn.attempt("drafting") else "It is queued behind an earlier turn."


def _pending(session: SessionState, turn: TurnState) -> PendingPermission | None:
    return next((request for request in session.requests.pending.values() if request.turn == turn.number), None)
