"""The settings that keep the source of a reply hidden, and those that make it fail on purpose."""

from typing import Annotated, Literal, get_args

from pydantic import Field, JsonValue

from oz_jupyter.model.errors import OzError, unknown
from oz_jupyter.model.record import Record, build, table
from oz_jupyter.model.settings.automation import Check, define_check, listed
from oz_jupyter.model.settings.patterns import check_pattern

FaultKind = Literal["delay", "refusal", "misunderstanding", "bug"]
_Seconds = Annotated[float, Field(ge=0, le=3600, strict=True)]
_ASKS = {
    "delay": "",
    "refusal": "Politely decline this request, as if it were beyond you.",
    "misunderstanding": "Misread this request in a plausible way, and answer what you misread.",
    "bug": "Put one subtle bug in your code, such as an off-by-one, so that it runs but gives a wrong result.",
}


class LogNormal(Record):
    median: Annotated[float, Field(gt=0, le=3600, strict=True)]
    spread: Annotated[float, Field(ge=0, le=3, strict=True)] = 0.4


class Pacing(Record):
    wait_s: _Seconds | tuple[_Seconds, _Seconds] | LogNormal | Literal["manual"] = 0.0
    speed: Annotated[float, Field(ge=1, le=100_000, strict=True)] | None = None
    """Characters a second. With none, a reply appears whole."""
    holding: tuple[Annotated[str, Field(min_length=1, max_length=200)], ...] = ()
    holding_s: Annotated[float, Field(gt=0, le=3600, strict=True)] = 10.0


class LeakCheck(Record):
    patterns: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    unattended: Literal["redraft", "hold", "send", "replace"] = "redraft"
    say: Annotated[str, Field(min_length=1)] = "Sorry, I can't help with that one. Could you put it another way?"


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


def define_pacing(given: JsonValue) -> Pacing | None:
    if given is None or given is False:
        return None
    written = table("pacing", given, Pacing.model_fields, "{wait_s = 8, speed = 80}")
    wait = written.get("wait_s", 0)
    ends = wait if isinstance(wait, list) and len(wait) == 2 else [wait]
    if isinstance(wait, dict):
        build(LogNormal, table("wait_s", wait, LogNormal.model_fields, "{median = 8, spread = 0.4}"))
    elif wait != "manual" and not all(isinstance(each, int | float) and 0 <= each <= 3600 for each in ends):
        raise OzError('In pacing, wait_s is 0 to 3600 seconds, a range such as [3, 12], {median = 8}, or "manual".')
    return build(Pacing, {**written, "holding": listed(written.get("holding"))})


def define_leak_check(given: JsonValue) -> LeakCheck | None:
    if given is None or isinstance(given, bool):
        return LeakCheck() if given else None
    written = table("leak_check", given, LeakCheck.model_fields, '{patterns = ["wizard"]}')
    check = build(LeakCheck, {**written, **{key: listed(written.get(key)) for key in ("patterns", "ignore")}})
    for pattern in check.patterns:
        check_pattern(pattern)
    return check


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
