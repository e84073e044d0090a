"""Holds a tool call until the settings or a person let it run."""

import asyncio
from contextlib import suppress

from oz_jupyter.engine.ledger import Ledger
from oz_jupyter.engine.scrub import Scrubber
from oz_jupyter.model.errors import OzError
from oz_jupyter.model.events import Fact, PermissionAsked
from oz_jupyter.model.rules import requests
from oz_jupyter.model.settings.permissions import Action, Verdict, judge
from oz_jupyter.model.state.session import SessionState, Work
from oz_jupyter.model.storable import well_formed

# The model may repeat it to the participant, so it says nothing of who refused.
REFUSAL = "Permission for this call was denied. Do not try it another way: answer without it."


async def permit(ledger: Ledger, session: SessionState, work: Work | None, action: Action, *, isolated: bool) -> bool:
    """`work` is None for a call that follows from a prompt typed in the terminal."""

    def verdict() -> Verdict:
        turn = work.turn if work else None
        level = session.level_of(turn)
        if session.status != "open" or (work and not session.doing(work)):
            return "deny"
        found = judge(session.settings.permissions, action, isolated=isolated, automatic=level == "auto")
        if turn and level == "shadow":
            # Nobody is to see this draft, so it may change nothing outside its own place, and ask nobody.
            contained = action.harmless or (isolated and action.kind not in ("application", "cell"))
            return "allow" if found == "allow" and contained else "deny"
        return found if turn is None or turn in session.waiting else "deny"

    wait_s, scrub, number = session.settings.permissions.wait_s, Scrubber(session), 0

    def ask() -> list[Fact]:
        nonlocal number
        if verdict() != "ask":
            return []
        number = len(session.verdicts) + 1
        asked = PermissionAsked(
            request=number,
            attempt=work.attempt.number if work else None,
            action=action.kind,
            name=well_formed(action.tool),
            isolated=isolated,
            wait_s=wait_s,
            input=scrub.json(action.input),
            subjects=tuple(map(scrub.text, action.subjects)),
        )
        return [Fact(asked, work.turn.number if work else None, "backend")]

    def settle() -> list[Fact]:
        if (now := verdict()) == "ask":
            return requests.close(session, number, "no answer")
        return requests.close(session, number, "settings changed", allowed=now == "allow")

    if verdict() != "ask":
        return verdict() == "allow"
    changed = asyncio.Event()
    unsubscribe = ledger.subscribe(session.id, changed.set)
    try:
        await asyncio.shield(ledger.apply(session.id, ask))
        if not number:
            return verdict() == "allow"
        while number in session.pending and verdict() == "ask" and (left := _left_s(ledger, session, number)) != 0:
            changed.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(changed.wait(), left)
        await asyncio.shield(ledger.apply(session.id, settle))
        return bool(session.verdicts[number]) and verdict() != "deny"
    except OzError:  # What cannot be logged is not allowed.
        number = number if number in session.pending else 0
        return False
    finally:
        unsubscribe()
        ledger.record(session.id, lambda: requests.close(session, number, "call ended"))


def _left_s(ledger: Ledger, session: SessionState, number: int) -> float | None:
    """Return the seconds until a request is denied for want of an answer, or None while its class is paused."""
    pending, training, now = session.pending[number], ledger.state.training, ledger.now()
    if session.practice and training.paused_at:
        return None
    waited = training.seconds(pending.since, now) if session.practice else (now - pending.since).total_seconds()
    return max(pending.asked.wait_s - waited, 0)
