"""The `rules` setting."""

from collections.abc import Mapping
from typing import Annotated, ClassVar

from pydantic import Field, JsonValue

from oz_jupyter.core.errors import OzError, unknown
from oz_jupyter.core.events.turns import OTHER
from oz_jupyter.core.record import Record, build, listed, table
from oz_jupyter.core.settings.backend import Backend
from oz_jupyter.core.settings.levels import LEVELS, Level
from oz_jupyter.core.settings.patterns import check_pattern
from oz_jupyter.core.settings.settings import AgentSlot, FindBackend, KeyTrait, Parser, Settings


class RoutingRule(Record):
    kind: Annotated[str, Field(min_length=1, max_length=50)]
    pattern: str | None = None
    task: str | None = None
    level: Level | None = None
    backend: Backend | None = None


def define_rules(given: JsonValue, find: FindBackend) -> tuple[RoutingRule, ...]:
    rules: list[RoutingRule] = []
    for each in listed(given):
        written = table(
            "rules", each, RoutingRule.model_fields, '[{kind = "greeting", pattern = "^hi", level = "auto"}]'
        )
        if written.get("level", "auto") not in LEVELS:
            raise unknown("level", written["level"], LEVELS)
        if "kind" not in written:
            raise OzError('A rule needs a kind, which names that kind of request, such as kind = "greeting".')
        rule = build(RoutingRule, {**written, "backend": find(written["backend"]) if written.get("backend") else None})
        check_pattern(rule.pattern or "")
        if rule.kind in (OTHER, *(other.kind for other in rules)):
            raise OzError(f"The kind {rule.kind!r} is taken. Give each rule a kind of its own.")
        rules.append(rule)
    return tuple(rules)


def rule_slot(kind: str) -> AgentSlot:
    return f"rule:{kind}"


class RoutingSettings(Settings):
    """Lists the kinds of request."""

    rules: Annotated[tuple[RoutingRule, ...], KeyTrait.NAMES_BACKENDS, KeyTrait.ROUTES] = ()

    parsers: ClassVar[Mapping[str, Parser]] = {"rules": define_rules}

    @property
    def kinds(self) -> list[str]:
        """Every kind of request."""
        return [*(rule.kind for rule in self.rules), OTHER]

    @property
    def slots(self) -> dict[AgentSlot, Backend]:
        return super().slots | {rule_slot(rule.kind): rule.backend for rule in self.rules if rule.backend}
