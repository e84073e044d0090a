"""The operator's plans, cards and requests by hand, and the participant's Allow and Deny."""

from typing import Annotated, Literal

from pydantic import Field

from oz_jupyter.core.commands import Approve, LongText, OnTurn, OperatorCommand, Reply, SessionCommand
from oz_jupyter.core.errors import LeakError, OzError
from oz_jupyter.core.events.agents import PermissionDecided
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.events.work import PermissionReferred
from oz_jupyter.core.parts import (
    MAX_CARD_TEXT,
    CardKind,
    CardPart,
    CardStatus,
    PlanPart,
    WorkPart,
    only,
    work_key,
    work_of,
)
from oz_jupyter.core.rules import delivery
from oz_jupyter.core.rules.holds import objection
from oz_jupyter.core.rules.refusals import check_own_parts, open_turn
from oz_jupyter.core.rules.work_order import merged
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.settings.permissions import Action, judge
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.core.tables import Commands
from oz_jupyter.core.views.work import request_ref
from oz_jupyter.features.activity import wording
from oz_jupyter.features.activity.requests import AskedKind, refer, request_by_hand, request_card, show_request
from oz_jupyter.features.activity.settings import shows_cards
from oz_jupyter.features.language.words import phrase

commands = Commands()
_Subject = Annotated[str, Field(max_length=MAX_CARD_TEXT, pattern=r"\S")]


class ByHand(OnTurn):
    """Something that the operator shows the participant while a turn is open."""

    answers_participant = True
    checked: bool = False
    """Refuse it if it leaks."""


class ShowPlan(ByHand):
    """Shows a plan, in place of the turn's last one."""

    type: Literal["show plan"] = "show plan"
    plan: PlanPart


class TickStep(ByHand):
    """Ticks off a step of the plan, counted from 1, or with none named the first that is open."""

    type: Literal["tick step"] = "tick step"
    step: int | None = None


class ShowCard(ByHand):
    """Shows a card. If one of the same kind and subject is running, this is its result."""

    type: Literal["show card"] = "show card"
    kind: CardKind
    subject: _Subject
    output: LongText = ""
    status: CardStatus = "ok"


class AskPermission(ByHand):
    """Asks the participant to allow an action, as an agent would."""

    type: Literal["ask permission"] = "ask permission"
    kind: AskedKind
    subject: _Subject


class Refer(OperatorCommand):
    """Passes an agent's request on to the participant."""

    answers_participant = True
    type: Literal["refer"] = "refer"
    request: int


class AnswerRequest(SessionCommand):
    """The participant's Allow or Deny. The first answer counts, so a second device's changes nothing."""

    roles, after_end = ("participant",), "ignore"
    type: Literal["answer request"] = "answer request"
    request: Annotated[str, Field(max_length=64)]
    allow: bool


@commands.on(ShowPlan)
def _show_plan(state: State, session: SessionState, seat: Seat, command: ShowPlan) -> list[PendingEvent]:
    turn = open_turn(session, command.turn, seat)
    plan = PlanPart(steps=tuple(wording.step(session, step.text, done=step.done) for step in command.plan.steps))
    _require_cards(session)
    _check_words(session, (plan,), checked=command.checked)
    return delivery.work_by_hand(session, turn, (plan,))


@commands.on(TickStep)
def _tick_step(state: State, session: SessionState, seat: Seat, command: TickStep) -> list[PendingEvent]:
    turn = open_turn(session, command.turn, seat)
    if not isinstance(plan := (turn.reply.work.shown | turn.reply.work.held).get("plan"), PlanPart):
        raise OzError(f"Turn {turn.number} has no plan to tick off. Show one first.")
    number = command.step
    if number is None:
        number = next((at for at, step in enumerate(plan.steps, 1) if not step.done), len(plan.steps))
    if not 1 <= number <= len(plan.steps):
        raise OzError(f"The plan has steps 1 to {len(plan.steps)}, and {number} is not one of them.")
    steps = (step.model_copy(update={"done": step.done or at == number}) for at, step in enumerate(plan.steps, 1))
    return delivery.work_by_hand(session, turn, (PlanPart(steps=tuple(steps)),))


@commands.on(ShowCard)
def _show_card(state: State, session: SessionState, seat: Seat, command: ShowCard) -> list[PendingEvent]:
    turn = open_turn(session, command.turn, seat)
    output = command.output if shows_cards(session.settings) else ""
    card = wording.card(session, command.kind, command.subject, output, command.status, "")
    _check_words(session, (card,), checked=command.checked)
    _refuse_unanswered(session, turn, card)
    [named] = merged(turn.number, turn.reply.work, (card,))
    if work_key(named) not in turn.reply.work.requests:  # A request's card can be ended in a summary too.
        _require_cards(session)
    return delivery.work_by_hand(session, turn, (card,))


@commands.on(AskPermission)
def _ask(state: State, session: SessionState, seat: Seat, command: AskPermission) -> list[PendingEvent]:
    turn, permissions = open_turn(session, command.turn, seat), session.settings.permissions
    if permissions.ask != "participant":
        raise OzError('This session does not ask the participant. It takes permissions = {ask = "participant"}.')
    card = wording.card(session, command.kind, command.subject, "", "running", "")
    _check_words(session, (card,), checked=command.checked)
    _refuse_unanswered(session, turn, card)
    asked = request_by_hand(len(session.requests.verdicts) + 1, command.kind, card.subject, permissions.wait_s)
    action = Action(asked.action, asked.name, subjects=asked.subjects)
    if judge(permissions, action, isolated=True, automatic=False) == "deny":
        raise OzError("This session's permissions deny that, so an agent would never ask for it.")
    referred = PermissionReferred(request=asked.request, operator=seat.who)
    return [PendingEvent(body, turn.number, "operator") for body in (asked, referred)]


@commands.on(Refer)
def _refer(state: State, session: SessionState, seat: Seat, command: Refer) -> list[PendingEvent]:
    pending = session.requests.pending.get(command.request)
    if pending is None:
        raise OzError("That tool call no longer waits, so the participant was not asked.")
    if pending.asked.decider != "participant":
        raise OzError('The participant is asked only with ask = "participant", and only about what is isolated.')
    return [] if pending.referred else refer(pending, seat.who)


@commands.on(AnswerRequest)
def _answer(state: State, session: SessionState, seat: Seat, command: AnswerRequest) -> list[PendingEvent]:
    own = seat.role == "participant"
    theirs = (pending for pending in session.requests.pending.values() if pending.asked.decider == "participant")
    pending = next((one for one in theirs if request_ref(session, one.asked.request) == command.request), None)
    if pending is None and not own:
        raise OzError(phrase("request_over"))
    if pending is None or (own and not pending.card):
        return []
    if session.phase.paused_at:
        raise OzError(phrase("paused_answer"))
    # Python plays both sides, so it need not wait for the operator or for pacing.
    referred = [] if pending.referred else refer(pending, seat.who)
    shown = [] if pending.card else show_request(session, pending)
    decided = PermissionDecided(request=pending.asked.request, allowed=command.allow, cause="participant")
    return [*referred, *shown, PendingEvent(decided, pending.turn, "participant")]


def check_reply(session: SessionState, command: Reply | Approve) -> None:
    """Refuse the plan and cards that the operator has put in a reply or changed in a draft, if they may not go out."""
    turn = session.turns.get(command.turn or 0)
    drafted = [part for attempt in (turn.attempts if turn else ()) for part in attempt.draft or ()]
    if own := tuple(part for part in work_of(command.extras or ()) if part not in drafted):
        _require_cards(session)
        _check_words(session, own, checked=command.checked)
    for card in only(CardPart, own):
        shown = turn.reply.work.shown.get(card.id) if turn else None
        if isinstance(shown, CardPart) and (shown.kind, shown.subject) != (card.kind, card.subject):
            raise OzError(f"The participant already has the card for {shown.subject!r}. Change only its output.")


def _refuse_unanswered(session: SessionState, turn: TurnState, card: CardPart) -> None:
    waiting = (request_card(session, one) for one in session.requests.pending.values() if one.turn == turn.number)
    if any((asked.kind, asked.subject) == (card.kind, card.subject) for asked in waiting):
        raise OzError("The participant has not allowed that yet. Wait for their answer.")


def _require_cards(session: SessionState) -> None:
    if not shows_cards(session.settings):
        raise OzError('This session shows no plans or cards. It takes activity = "full".')


def _check_words(session: SessionState, parts: tuple[WorkPart, ...], *, checked: bool) -> None:
    if any(card.output and card.kind != "command" for card in only(CardPart, parts)):
        raise OzError("Only a command's card has output. An agent's others have none, so this one would stand out.")
    check_own_parts(session, parts)
    if checked and (leak := objection(session, parts)):
        raise LeakError(f"Not sent. {leak} Send it again if that is meant.")
