"""The `speak_first` setting."""

from collections.abc import Mapping
from typing import Annotated, ClassVar, Literal

from pydantic import Field, JsonValue

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.record import Record, build, table
from oz_jupyter.core.settings.settings import Parser, Settings

_Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False, strict=True)]


class Cue(Record):
    """A rule on which the assistant speaks first."""

    on: Literal["error", "idle"]
    after_s: _Seconds | None = None
    say: str | None = None
    ask: str | None = None
    gap_s: _Seconds = 60.0

    @property
    def delay_s(self) -> float:
        return (60.0 if self.on == "idle" else 0.0) if self.after_s is None else self.after_s


def _cues(given: JsonValue) -> tuple[Cue, ...]:
    listed = given if isinstance(given, list) else [given] if given else []
    cues = [
        build(Cue, table("speak_first", each, Cue.model_fields, '[{on = "idle", say = "Stuck?"}]')) for each in listed
    ]
    if any(cue.say and cue.ask for cue in cues):
        raise OzError("A rule in speak_first has either say, for fixed words, or ask, for the backend. Remove one.")
    return tuple(cues)


class ProactiveSettings(Settings):
    """Lists the rules on which the assistant speaks first."""

    speak_first: tuple[Cue, ...] = ()

    parsers: ClassVar[Mapping[str, Parser]] = {"speak_first": lambda given, find: _cues(given)}

    def check(self) -> None:
        if any(cue.on == "error" for cue in self.speak_first):
            self.require_cell('speak_first with on = "error"')
        super().check()
