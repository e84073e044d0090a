"""The `leak_check` setting."""

from collections.abc import Mapping
from typing import Annotated, ClassVar, Literal

from pydantic import Field, JsonValue

from oz_jupyter.core.record import Record, build, listed, table
from oz_jupyter.core.settings.patterns import check_pattern
from oz_jupyter.core.settings.settings import Parser, Settings


class LeakCheck(Record):
    patterns: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    unattended: Literal["redraft", "hold", "send", "replace"] = "redraft"
    say: Annotated[str, Field(min_length=1)] = "Sorry, I can't help with that one. Could you put it another way?"


def define_leak_check(given: JsonValue) -> LeakCheck | None:
    if given is None or isinstance(given, bool):
        return LeakCheck() if given else None
    written = table("leak_check", given, LeakCheck.model_fields, '{patterns = ["wizard"]}')
    check = build(LeakCheck, {**written, **{key: listed(written.get(key)) for key in ("patterns", "ignore")}})
    for pattern in check.patterns:
        check_pattern(pattern)
    return check


class LeakSettings(Settings):
    """Adjusts the leak check, which is on by default."""

    leak_check: LeakCheck | None = LeakCheck()

    parsers: ClassVar[Mapping[str, Parser]] = {"leak_check": lambda given, find: define_leak_check(given)}
