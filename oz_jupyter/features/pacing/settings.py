"""The `pacing` setting."""

from collections.abc import Mapping
from typing import Annotated, ClassVar, Literal

from pydantic import Field, JsonValue

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.record import Record, build, listed, table
from oz_jupyter.core.settings.settings import Parser, Settings

_Seconds = Annotated[float, Field(ge=0, le=3600, strict=True)]


class LogNormal(Record):
    median: Annotated[float, Field(gt=0, le=3600, strict=True)]
    spread: Annotated[float, Field(ge=0, le=3, strict=True)] = 0.4


class Pacing(Record):
    wait_s: _Seconds | tuple[_Seconds, _Seconds] | LogNormal | Literal["manual"] = 0.0
    speed: Annotated[float, Field(ge=1, le=100_000, strict=True)] | None = None
    """Characters a second. With none, a reply appears whole."""
    holding: tuple[Annotated[str, Field(min_length=1, max_length=200)], ...] = ()
    holding_s: Annotated[float, Field(gt=0, le=3600, strict=True)] = 10.0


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


class PacingSettings(Settings):
    """Turns pacing on."""

    pacing: Pacing | None = None

    parsers: ClassVar[Mapping[str, Parser]] = {"pacing": lambda given, find: define_pacing(given)}


def pacing_of(settings: Settings) -> Pacing | None:
    """Return the pacing that these settings ask for."""
    return PacingSettings.of(settings).pacing
