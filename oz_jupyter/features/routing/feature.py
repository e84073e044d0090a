"""Sorts each message into a kind, and gives it that kind's level and backend."""

from dataclasses import replace
from typing import Self

from oz_jupyter.core.columns import Column, TurnColumns, TurnSubject
from oz_jupyter.core.events.turns import OTHER, TurnRouted
from oz_jupyter.core.feature import Feature, SessionViewPart
from oz_jupyter.core.prompt import Brief
from oz_jupyter.core.rules.levels import is_fixed
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.settings.levels import BY_HAND
from oz_jupyter.core.settings.patterns import SEARCHED, has
from oz_jupyter.core.settings.settings import AgentSlot, KeyTrait
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.features.routing.commands import commands
from oz_jupyter.features.routing.settings import RoutingRule, RoutingSettings, rule_slot


class RoutingToolkit(SessionViewPart):
    kinds: list[str]
    """That a turn can be tagged as."""

    @classmethod
    def of(cls, state: State, session: SessionState, seat: Seat) -> Self:
        settings = RoutingSettings.of(session.settings)
        return cls(kinds=settings.kinds if settings.rules else [])


_KIND = Column[TurnSubject](
    "kind", "text", "The kind of request, by `rules` or the operator's tag", lambda r: r.turn.kind
)


class RoutingFeature(Feature):
    settings = RoutingSettings
    commands = commands
    toolkit = RoutingToolkit
    turn_columns = (TurnColumns("missed_s", _KIND),)

    def classify(self, session: SessionState, text: str) -> str | None:
        settings = RoutingSettings.of(session.settings)

        def matches(rule: RoutingRule) -> bool:
            watched = rule.level in (*BY_HAND, "review")  # In doubt, a person should see it.
            fits = rule.pattern is None or has(rule.pattern, text[:SEARCHED], if_too_long=watched)
            return bool((rule.pattern or rule.task) and fits and rule.task in (None, settings.task))

        return next((rule.kind for rule in settings.rules if matches(rule)), OTHER) if settings.rules else None

    def route(self, state: State, session: SessionState, route: TurnRouted) -> TurnRouted:
        rule = _rule(session, route.request)
        return route.model_copy(update={"level": rule.level}) if rule else route

    def first_slot(self, session: SessionState, kind: str) -> AgentSlot | None:
        if not ((rule := _rule(session, kind)) and rule.backend):
            return None
        if is_fixed(session, "backend", *session.settings.keys_with(KeyTrait.REPLACES_BACKEND)):
            return None
        return rule_slot(kind)

    def brief(self, session: SessionState, slot: AgentSlot, brief: Brief) -> Brief:
        rules = RoutingSettings.of(session.settings).rules
        kind = next((rule.kind for rule in rules if rule_slot(rule.kind) == slot), None)
        return replace(brief, label=kind, warm=True) if kind else brief


def _rule(session: SessionState, kind: str) -> RoutingRule | None:
    return next((rule for rule in RoutingSettings.of(session.settings).rules if rule.kind == kind), None)
