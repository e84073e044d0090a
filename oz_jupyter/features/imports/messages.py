"""The request to import a log."""

from typing import Literal

from pydantic import Field

from oz_jupyter.core.commands import Request
from oz_jupyter.core.record import Record

Speaker = Literal["participant", "wizard", "model", "note"]


class Options(Record):
    """The options of `study.import_log`."""

    prefix: str = ""
    dates: Literal["dmy", "mdy", "hm", "ms"] | None = None
    timezone: str | None = None
    speakers: dict[str, Speaker] = Field(default_factory=dict)


class Import(Request):
    """Imports another tool's log."""

    type: Literal["import"] = "import"
    path: str
    format: str
    options: Options
