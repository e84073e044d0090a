"""Holds a tool call until the settings or a person let it run."""

import asyncio
from contextlib import suppress

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.agents import PermissionAsked
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.events.work import PermissionFlagged
from oz_jupyter.core.rules.levels import level_of
from oz_jupyter.core.rules.permission_requests import close_request
from oz_jupyter.core.rules.timers import stopwatch_of
from oz_jupyter.core.settings.permissions import Action, Verdict, judge
from oz_jupyter.core.state.agents import Work
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.storable import well_formed
from oz_jupyter.engine.event_store import EventStore
from oz_jupyter.engine.redaction import Redactor

# The model may repeat it to the participant, so it says nothing of who refused.
REFUSAL = "Permission for this call was denied. Do not try it another way: answer without it."


async def permit(
    event_store: EventStore, session: SessionState, work: Work | None, action: Action, *, isolated: bool
) -> bool:
    """Return whether a tool call may run, once that is decided. `work` is None for a call outside any attempt."""

    def verdict() -> Verdict:
        turn = work.turn if work else None
        level = level_of(session, turn)
        if session.status != "open" or (work and not session.doing(work)):
            return "deny"
        found = judge(session.settings.permissions, action, isolated=isolated, automatic=level == "auto")
        if found == "allow" and action.objection:
            found = "ask"
        if turn and level == "shadow":
            # Nobody is to see this draft, so it may change nothing outside its own place, and ask nobody.
            contained = action.harmless or (isolated and action.kind not in ("application", "cell"))
            return "allow" if found == "allow" and contained else "deny"
        return found if turn is None or turn in session.waiting else "deny"

    wait_s, redactor, number = session.settings.permissions.wait_s, Redactor(session), 0

    def ask() -> list[PendingEvent]:
        nonlocal number
        if verdict() != "ask":
            return []
        number = len(session.requests.verdicts) + 1
        # A participant is a stranger, so their Allow must do nothing on this computer itself.
        contained = isolated and work is not None and work.attempt.role == "generate"
        asked = PermissionAsked(
            request=number,
            attempt=work.attempt.number if work else None,
            action=action.kind,
            name=well_formed(action.tool),
            isolated=isolated,
            wait_s=wait_s,
            decider=session.settings.permissions.ask if contained else "operator",
            input=redactor.json(action.input),
            subjects=tuple(map(redactor.text, action.subjects)),
        )
        turn = work.turn.number if work else None
        flagged = (
            [PendingEvent(PermissionFlagged(request=number, reason=action.objection), turn)] if action.objection else []
        )
        return [PendingEvent(asked, turn, "backend"), *flagged]

    def settle() -> list[PendingEvent]:
        if (now := verdict()) == "ask":
            return close_request(session, number, "no answer")
        return close_request(session, number, "settings changed", allowed=now == "allow")

    if verdict() != "ask":
        return verdict() == "allow"
    changed = asyncio.Event()
    unsubscribe = event_store.subscribe(session.id, changed.set)
    try:
        await asyncio.shield(event_store.apply(session.id, ask))
        if not number:
            return verdict() == "allow"
        while (
            number in session.requests.pending
            and verdict() == "ask"
            and (left := _left_s(event_store, session, number)) != 0
        ):
            changed.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(changed.wait(), left)
        await asyncio.shield(event_store.apply(session.id, settle))
        return bool(session.requests.verdicts[number]) and verdict() != "deny"
    except OzError:  # What cannot be logged is not allowed.
        number = number if number in session.requests.pending else 0
        return False
    finally:
        unsubscribe()
        event_store.record(session.id, lambda: close_request(session, number, "call ended"))


def _left_s(event_store: EventStore, session: SessionState, number: int) -> float | None:
    """Return the seconds until a request is denied for want of an answer, or None while its clock is paused."""
    pending, stopwatch, now = (
        session.requests.pending[number],
        stopwatch_of(event_store.state, session),
        event_store.now(),
    )
    if pending.referred or (stopwatch and stopwatch.paused_at):  # The participant's clock is a timer.
        return None
    waited = stopwatch.seconds(pending.since, now) if stopwatch else (now - pending.since).total_seconds()
    return max(pending.asked.wait_s - waited, 0)
