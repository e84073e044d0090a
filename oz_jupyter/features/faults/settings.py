"""The `faults` setting."""

from typing import Annotated, Literal

from pydantic import Field

from oz_jupyter.core.errors import OzError, wrong
from oz_jupyter.core.written import Table, one_or_more, shorthand
from oz_jupyter.features.checks.settings import Check, CheckSettings

FaultKind = Literal["delay", "refusal", "misunderstanding", "bug"]
_ASKS = {
    "delay": "",
    "refusal": "Politely decline this request, as if it were beyond you.",
    "misunderstanding": "Misread this request in a plausible way, and answer what you misread.",
    "bug": "Put one subtle bug in your code, such as an off-by-one, so that it runs but gives a wrong result.",
}


_Seconds = Annotated[float, Field(ge=0, le=3600, strict=True)]


class Fault(Table):
    """A planned mistake, and the turns that get it."""

    kind: FaultKind
    """One of "delay", "refusal", "misunderstanding" and "bug"."""
    turns: Annotated[tuple[Annotated[int, Field(ge=1)], ...], one_or_more(int)] = ()
    rate: Annotated[float, Field(ge=0, le=1, strict=True)] = 0.0
    seconds: _Seconds = 15.0
    ask: str | None = None
    check: Annotated[Check | None, shorthand(lambda given: given or None, Check)] = None

    @property
    def instruction(self) -> str:
        return self.ask or _ASKS[self.kind]

    def check_written(self) -> None:
        if not self.turns and "rate" not in self.model_fields_set:
            raise OzError("A fault needs turns, such as [3, 7], or a rate, such as 0.2.")
        if "seconds" in self.model_fields_set and self.kind != "delay":
            raise wrong("seconds", 'Only a fault with kind = "delay" takes seconds.')


class FaultSettings(CheckSettings):
    """Plans faults."""

    faults: Annotated[tuple[Fault, ...], one_or_more(Fault)] = ()
    """Planned mistakes, such as [{kind = "bug", turns = [3]}]."""

    @property
    def checks(self) -> list[Check]:
        return [*super().checks, *(fault.check for fault in self.faults if fault.check)]
