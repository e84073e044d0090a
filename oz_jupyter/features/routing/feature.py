"""Sorts each message into a kind, and gives it that kind's level and backend."""

from dataclasses import replace
from typing import Annotated, Literal, Self

from pydantic import Field

from oz_jupyter.core.columns import Column, TurnColumns, TurnSubject
from oz_jupyter.core.commands import OnTurn
from oz_jupyter.core.errors import unknown, wrong
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.events.turns import OTHER, TurnRouted
from oz_jupyter.core.feature import Feature, SessionViewPart
from oz_jupyter.core.prompt import Brief
from oz_jupyter.core.rules.levels import is_fixed, route_for
from oz_jupyter.core.rules.refusals import open_turn
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.settings.backend import Backend, NamedBackend
from oz_jupyter.core.settings.levels import BY_HAND, Level
from oz_jupyter.core.settings.patterns import SEARCHED, Pattern, has
from oz_jupyter.core.settings.settings import AgentSlot, KeyTrait, Settings
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.tables import Commands
from oz_jupyter.core.written import Table, checked, one_or_more, shorthand

commands = Commands()


class RoutingRule(Table):
    """A kind of request: how to tell it, and who answers it at which level."""

    kind: Annotated[str, Field(min_length=1, max_length=50)]
    """A name for this kind of request, such as "greeting"."""
    pattern: Pattern | None = None
    """A regular expression to look for, in upper or lower case, in the message's first 2,000 characters.

    A pattern that takes over 0.25 s matches only if the rule's level is `manual`, `shadow` or `review`.
    """
    task: str | None = None
    """The task during which the rule matches.

    With a pattern too, both must match.
    """
    level: Level | None = None
    """The level for this kind of request.

    By default it is the session's.
    """
    backend: Annotated[NamedBackend | None, shorthand(lambda given: given or None, NamedBackend)] = None
    """The backend for this kind of request.

    By default it is the session's.
    """


def _check_kinds(rules: tuple[RoutingRule, ...]) -> None:
    for index, rule in enumerate(rules):
        if rule.kind in (OTHER, *(earlier.kind for earlier in rules[:index])):
            raise wrong(str(index), f"The kind {rule.kind!r} is taken. Give each rule a kind of its own.")


_Rules = Annotated[tuple[RoutingRule, ...], one_or_more(RoutingRule), checked(_check_kinds)]


def rule_slot(kind: str) -> AgentSlot:
    """Return the slot of the backend that drafts this kind of request."""
    return f"rule:{kind}"


class RoutingSettings(Settings):
    """Lists the kinds of request."""

    rules: Annotated[_Rules, KeyTrait.NAMES_BACKENDS, KeyTrait.ROUTES] = ()
    """A level or backend for each kind of request, such as [{kind = "hello", pattern = "^hi", level = "auto"}].

    See [Rules](automation.md#rules).
    """

    @property
    def kinds(self) -> list[str]:
        """Every kind of request."""
        return [*(rule.kind for rule in self.rules), OTHER]

    @property
    def slots(self) -> dict[AgentSlot, Backend]:
        return super().slots | {rule_slot(rule.kind): rule.backend for rule in self.rules if rule.backend}


class Tag(OnTurn):
    """Says which kind of request a turn is."""

    type: Literal["tag"] = "tag"
    kind: str


@commands.on(Tag)
def _tag(state: State, session: SessionState, seat: Seat, command: Tag) -> list[PendingEvent]:
    turn, kinds = open_turn(session, command.turn, seat), RoutingSettings.of(session.settings).kinds
    if command.kind not in kinds:
        raise unknown("kind of request:", command.kind, kinds)
    return [PendingEvent(route_for(state, session, command.kind), turn.number, "operator")]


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
