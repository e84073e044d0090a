"""The base of what a participant's browser reports. Each report is both an item of a message and an event."""

from datetime import datetime
from typing import Annotated, ClassVar, Literal, get_args

from pydantic import AwareDatetime, Field

from oz_jupyter.core.events.base import Body

Recorded = Literal[
    "edits", "runs", "errors", "clipboard", "focus", "idle", "display", "snapshots", "page", "audio", "screen"
]
RECORDED: tuple[Recorded, ...] = get_args(Recorded)
RECORDED_BY_DEFAULT: tuple[Recorded, ...] = tuple(kind for kind in RECORDED if kind not in ("page", "audio", "screen"))


ClientTime = Annotated[
    AwareDatetime, Field(ge=datetime.fromisoformat("1970-01-02T00:00Z"), le=datetime.fromisoformat("2200-01-01T00:00Z"))
]


class Observed(Body):
    """One report from a participant's browser."""

    recorded_as: ClassVar[Recorded | None] = None
    """The kind in `record` that it falls under. With None it is part of the conversation, and always logged."""
    client_time: ClientTime
    view: Annotated[str, Field(pattern="^[0-9a-f]{1,32}$")]
    """Stands for one open panel, so that the changes from two tabs are never mixed."""
