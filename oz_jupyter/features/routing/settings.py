"""The `rules` setting."""

from typing import Annotated

from pydantic import Field

from oz_jupyter.core.errors import wrong
from oz_jupyter.core.events.turns import OTHER
from oz_jupyter.core.settings.backend import Backend, NamedBackend
from oz_jupyter.core.settings.levels import Level
from oz_jupyter.core.settings.patterns import Pattern
from oz_jupyter.core.settings.settings import AgentSlot, KeyTrait, Settings
from oz_jupyter.core.written import Table, checked, one_or_more, shorthand


class RoutingRule(Table):
    """A kind of request: how to tell it, and who answers it at which level."""

    kind: Annotated[str, Field(min_length=1, max_length=50)]
    """A name for this kind of request, such as "greeting"."""
    pattern: Pattern | None = None
    task: str | None = None
    level: Level | None = None
    backend: Annotated[NamedBackend | None, shorthand(lambda given: given or None, NamedBackend)] = None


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
    """A level or backend for each kind of request, such as [{kind = "hello", pattern = "^hi", level = "auto"}]."""

    @property
    def kinds(self) -> list[str]:
        """Every kind of request."""
        return [*(rule.kind for rule in self.rules), OTHER]

    @property
    def slots(self) -> dict[AgentSlot, Backend]:
        return super().slots | {rule_slot(rule.kind): rule.backend for rule in self.rules if rule.backend}
