"""How promotion joins the core."""

from typing import Self

from oz_jupyter.core.events.turns import OTHER, TurnRouted
from oz_jupyter.core.feature import Feature, SessionViewPart
from oz_jupyter.core.rules.levels import assigned_level
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.settings.levels import BY_HAND
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.features.promotion import events
from oz_jupyter.features.promotion.commands import commands
from oz_jupyter.features.promotion.frames import AUTOMATION
from oz_jupyter.features.promotion.settings import PromotionSettings
from oz_jupyter.features.promotion.standings import Standing, standings
from oz_jupyter.features.promotion.state import Promotions, counted_drafts, folds, moves, promotes


class PromotionToolkit(SessionViewPart):
    standings: list[Standing]
    may_move: bool

    @classmethod
    def of(cls, state: State, session: SessionState, seat: Seat) -> Self:
        may_move = seat.role == "owner" or (seat.role, seat.session, seat.run) == ("operator", None, None)
        return cls(standings=[] if seat.run else standings(state, session), may_move=may_move)


class PromotionFeature(Feature):
    tables = (AUTOMATION,)
    settings = PromotionSettings
    events = events
    folds = folds
    commands = commands
    toolkit = PromotionToolkit
    facts = (promotes, counted_drafts, moves)

    def classify(self, session: SessionState, text: str) -> str | None:
        return OTHER if promotes(session) else None

    def route(self, state: State, session: SessionState, route: TurnRouted) -> TurnRouted:
        # A session or kind that is meant to be answered by hand, such as a control condition, is never promoted.
        promotable = promotes(session) and assigned_level(session, route) not in BY_HAND
        return Promotions.of(state).routes.get(route.request, route) if promotable else route

    def toolkit_changed(self, state: State, session: SessionState) -> int:
        return Promotions.of(state).changed_at if promotes(session) else 0

    def restore(self, state: State, session: SessionState) -> None:
        for seq, kind, level in moves(session):
            Promotions.of(state).move(seq, kind, level)
