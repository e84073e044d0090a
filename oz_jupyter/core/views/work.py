"""A turn's plan and cards as the participant is sent them. Like the rest of the curtain, it is built from nothing."""

from oz_jupyter.core.parts import CardKind, CardPart, CardStatus, ChangePart, EditPart, Parts, PlanPart, PlanStep, only
from oz_jupyter.core.record import Record
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.core.state.work import RequestStatus


class Card(Record):
    """One action. It has no id, since that would tell who made it and what was dropped."""

    kind: CardKind
    subject: str
    output: str
    status: CardStatus
    permission: RequestStatus | None
    """What the participant has said to it, if they were asked."""
    request: str | None
    """What to answer with, while it asks."""


def request_ref(session: SessionState, number: int) -> str:
    """Return the participant's name for a request. Its number would tell of those that they never saw."""
    return session.token(f"request {number}")[:16]


def shown_plan(turn: TurnState) -> tuple[PlanStep, ...]:
    """Return the steps of the plan that the participant has."""
    plan = turn.reply.work.shown.get("plan")
    return plan.steps if isinstance(plan, PlanPart) else ()


def shown_cards(session: SessionState, turn: TurnState) -> list[Card]:
    """Return the cards that the participant has. None is left running once its turn is over."""
    return [_card(session, turn, part) for part in turn.reply.work.shown.values() if isinstance(part, CardPart)]


def _card(session: SessionState, turn: TurnState, part: CardPart) -> Card:
    request, status = turn.reply.work.requests.get(part.id), part.status
    unsettled = request is not None and request.status == "asked"
    over = turn.status != "open"
    if over and status == "running":
        status = "ok" if turn.status in ("answered", "merged") and not unsettled else "stopped"
    if over and status == "ok" and part.kind in ("edit", "move", "delete") and _is_taken_back(turn, part):
        status = "stopped"
    return Card(
        kind=part.kind,
        subject=part.subject,
        output=part.output,
        status=status,
        permission=request.status if request and not (over and unsettled) else None,
        request=request_ref(session, request.number) if request and unsettled and not over else None,
    )


def _is_taken_back(turn: TurnState, card: CardPart) -> bool:
    """Whether the change that a card tells of has not come with the reply, and so never will."""
    reply = turn.reply
    if _changes(reply.shown, card) or (card.subject in ("cell", "new cell") and only(EditPart, reply.shown)):
        return False
    if turn.status not in ("answered", "merged") or any(_changes(each.draft or (), card) for each in turn.attempts):
        return True
    return card.id in reply.work.ahead and turn.attempts[reply.work.ahead[card.id] - 1] is not reply.picked


def _changes(parts: Parts, card: CardPart) -> bool:
    named = [f"/{path.removeprefix('./').rstrip('/')}/" for path in card.subject.split(" → ")]
    paths = (f"/{file.path}/" for change in only(ChangePart, parts) for file in change.files)
    return any(path.startswith(name) or path.endswith(name) for path in paths for name in named)
