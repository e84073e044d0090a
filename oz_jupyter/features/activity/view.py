"""What the operator's panel is told of plans and cards."""

from typing import Self

from oz_jupyter.core.feature import SessionViewPart, TurnViewPart
from oz_jupyter.core.parts import PlanStep, WorkPart
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.core.views.work import Card, shown_cards, shown_plan
from oz_jupyter.features.activity.settings import shows_cards


class ActivityTurnView(TurnViewPart):
    plan: tuple[PlanStep, ...]
    cards: list[Card]
    """These two are as the participant has them."""
    held_work: list[WorkPart]
    """The operator's plan and cards that wait for the reply."""

    @classmethod
    def of(cls, session: SessionState, turn: TurnState) -> Self:
        return cls(
            plan=shown_plan(turn), cards=shown_cards(session, turn), held_work=list(turn.reply.work.held.values())
        )


class ActivityToolkit(SessionViewPart):
    shows_cards: bool
    asks_participant: bool

    @classmethod
    def of(cls, state: State, session: SessionState, seat: Seat) -> Self:
        settings = session.settings
        return cls(shows_cards=shows_cards(settings), asks_participant=settings.permissions.ask == "participant")
