"""The `pacing` setting."""

from typing import Annotated, Literal

from pydantic import Field

from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.core.written import Table, one_or_more, shorthand

_Seconds = Annotated[float, Field(ge=0, le=3600, strict=True)]


class LogNormal(Table):
    """A skewed distribution of waits, in seconds."""

    median: Annotated[float, Field(gt=0, le=3600, strict=True)]
    spread: Annotated[float, Field(ge=0, le=3, strict=True)] = 0.4


class Pacing(Table):
    """How long a reply waits, and how fast it appears."""

    wait_s: _Seconds | tuple[_Seconds, _Seconds] | LogNormal | Literal["manual"] = 0.0
    """0 to 3600 seconds, a range such as [3, 12], {median = 8, spread = 0.4}, or "manual"."""
    speed: Annotated[float, Field(ge=1, le=100_000, strict=True)] | None = None
    """Characters a second. With none, a reply appears whole."""
    holding: Annotated[tuple[Annotated[str, Field(min_length=1, max_length=200)], ...], one_or_more(str)] = ()
    holding_s: Annotated[float, Field(gt=0, le=3600, strict=True)] = 10.0


class PacingSettings(Settings):
    """Turns pacing on."""

    pacing: Annotated[Pacing | None, shorthand(lambda given: None if given is False else given, Pacing | bool)] = None
    """Makes replies take equally long, whoever wrote them, such as {wait_s = 8, speed = 80}."""


def pacing_of(settings: Settings) -> Pacing | None:
    """Return the pacing that these settings ask for."""
    return PacingSettings.of(settings).pacing
