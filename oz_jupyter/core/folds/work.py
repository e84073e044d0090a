"""How the events of plans, cards and the participant's permissions change a session."""

from oz_jupyter.core.events.agents import PermissionDecided
from oz_jupyter.core.events.base import Event
from oz_jupyter.core.events.work import PermissionFlagged, PermissionReferred, PermissionShown, WorkHeld, WorkShown
from oz_jupyter.core.folds.shared import show, touch_cursor
from oz_jupyter.core.parts import CardPart, work_key, work_of
from oz_jupyter.core.state.agents import PendingPermission
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.work import ShownRequest
from oz_jupyter.core.tables import Folds, turn_of

folds = Folds()
_PIECE_SIZE = 40
"""In a paced reply, a card or a tick takes as long as this many characters."""


@folds.on(WorkShown)
def _shown(session: SessionState, body: WorkShown, event: Event) -> None:
    turn, changed = turn_of(session, event), False
    source = turn.attempts[body.attempt - 1].extras if body.attempt else {}
    turn.reply.work.count += len(body.parts)
    for part in work_of(body.parts):
        for waiting in (source, turn.reply.work.held):
            waiting.pop(work_key(part), None)
        if turn.reply.work.is_news(part):
            turn.reply.work.shown[work_key(part)], changed = part, True
            turn.reply.work.ahead |= {work_key(part): body.attempt} if body.attempt else {}
    if outgoing := turn.reply.outgoing:
        outgoing.piece_at, outgoing.piece_size = event.time, _PIECE_SIZE
    if changed:
        show(session, turn, turn.reply.shown)


@folds.on(WorkHeld)
def _held(session: SessionState, body: WorkHeld, event: Event) -> None:
    work = turn_of(session, event).reply.work
    work.count += len(body.parts)
    work.held |= {work_key(part): part for part in work_of(body.parts)}


@folds.on(PermissionFlagged)
def _flagged(session: SessionState, body: PermissionFlagged, event: Event) -> None:
    session.requests.pending[body.request].leak = body.reason or "It was held."


@folds.on(PermissionReferred)
def _referred(session: SessionState, body: PermissionReferred, event: Event) -> None:
    session.requests.pending[body.request].referred = True


@folds.on(PermissionShown)
def _permission_shown(session: SessionState, body: PermissionShown, event: Event) -> None:
    turn, pending = turn_of(session, event), session.requests.pending[body.request]
    pending.card, pending.since = body.card, event.time
    turn.reply.work.requests[body.card] = ShownRequest(body.request, event.time)
    touch_cursor(session, turn)


def close_shown_request(
    session: SessionState, pending: PendingPermission, body: PermissionDecided, event: Event
) -> None:
    """Take Allow and Deny off the card of a request that is over."""
    turn = turn_of(session, event)
    if (request := turn.reply.work.requests.get(pending.card or "")) is None:
        return
    if body.cause == "participant":
        request.status = "allowed" if body.allowed else "denied"
        request.decision_s = max((event.time - pending.since).total_seconds(), 0)
    else:
        request.status = "unanswered" if body.cause == "no answer" else None
    if not body.allowed and isinstance(card := turn.reply.work.shown.get(pending.card or ""), CardPart):
        turn.reply.work.shown[card.id] = card.model_copy(update={"status": "stopped"})
    touch_cursor(session, turn)
