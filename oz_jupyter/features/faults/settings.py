"""The `faults` setting."""

from collections.abc import Mapping
from typing import Annotated, ClassVar, Literal, get_args

from pydantic import Field, JsonValue

from oz_jupyter.core.errors import OzError, unknown
from oz_jupyter.core.record import Record, build, listed, table
from oz_jupyter.core.settings.settings import Parser
from oz_jupyter.features.checks.settings import Check, CheckSettings, define_check

FaultKind = Literal["delay", "refusal", "misunderstanding", "bug"]
_ASKS = {
    "delay": "",
    "refusal": "Politely decline this request, as if it were beyond you.",
    "misunderstanding": "Misread this request in a plausible way, and answer what you misread.",
    "bug": "Put one subtle bug in your code, such as an off-by-one, so that it runs but gives a wrong result.",
}


_Seconds = Annotated[float, Field(ge=0, le=3600, strict=True)]


class Fault(Record):
    kind: FaultKind
    turns: tuple[Annotated[int, Field(ge=1)], ...] = ()
    rate: Annotated[float, Field(ge=0, le=1, strict=True)] = 0.0
    seconds: _Seconds = 15.0
    ask: str | None = None
    check: Check | None = None

    @property
    def instruction(self) -> str:
        return self.ask or _ASKS[self.kind]


def define_faults(given: JsonValue) -> tuple[Fault, ...]:
    faults = []
    for each in listed(given):
        written = table("faults", each, Fault.model_fields, '[{kind = "bug", turns = [3]}]')
        if written.get("kind") not in get_args(FaultKind):
            raise unknown("kind of fault:", written.get("kind"), get_args(FaultKind))
        if not written.get("turns") and "rate" not in written:
            raise OzError("A fault needs turns, such as [3, 7], or a rate, such as 0.2.")
        if "seconds" in written and written["kind"] != "delay":
            raise OzError('Only a fault with kind = "delay" takes seconds.')
        check = written.get("check") and define_check(
            table("check", written["check"], Check.model_fields, '{command = "pytest"}')
        )
        faults.append(build(Fault, {**written, "turns": listed(written.get("turns")), "check": check or None}))
    return tuple(faults)


class FaultSettings(CheckSettings):
    """Plans faults."""

    faults: tuple[Fault, ...] = ()

    parsers: ClassVar[Mapping[str, Parser]] = {"faults": lambda given, find: define_faults(given)}

    @property
    def checks(self) -> list[Check]:
        return [*super().checks, *(fault.check for fault in self.faults if fault.check)]
