"""The `speak_first` setting."""

from typing import Annotated, Literal

from pydantic import Field

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.core.written import Table, one_or_more

_Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False, strict=True)]


class Cue(Table):
    """A rule on which the assistant speaks first."""

    on: Literal["error", "idle"]
    """What it answers: an "error" in a cell, or an "idle" participant."""
    after_s: _Seconds | None = None
    say: str | None = None
    ask: str | None = None
    gap_s: _Seconds = 60.0

    @property
    def delay_s(self) -> float:
        return (60.0 if self.on == "idle" else 0.0) if self.after_s is None else self.after_s

    def check_written(self) -> None:
        if self.say and self.ask:
            raise OzError("A rule in speak_first has either say, for fixed words, or ask, for the backend. Remove one.")


class ProactiveSettings(Settings):
    """Lists the rules on which the assistant speaks first."""

    speak_first: Annotated[tuple[Cue, ...], one_or_more(Cue)] = ()
    """When the assistant speaks unasked, such as [{on = "idle", say = "Stuck?"}]."""

    def check(self) -> None:
        if any(cue.on == "error" for cue in self.speak_first):
            self.require_cell("speak_first", ' with on = "error"')
        super().check()
