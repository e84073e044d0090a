"""What a panel can ask about a preview. None of it is logged, since the app follows from the project."""

from typing import Annotated, Literal

from pydantic import Field

from oz_jupyter.core.parts import ChangePart
from oz_jupyter.core.record import Record
from oz_jupyter.features.project.messages import ProjectRequest

LARGEST_STORAGE = 1_000_000
"""Characters in an app's `localStorage`, keys included."""
AppState = Literal["ready", "missing", "starting", "failed", "resting", "unavailable"]
ViewId = Annotated[str, Field(min_length=1, max_length=64)]
"""Chosen by the panel, for each place where it shows an app."""


class AppStatus(Record):
    """How an app stands."""

    key: str
    """The last part of its address. It opens this view of the app and nothing else, while its panel is connected."""
    state: AppState
    stamp: str
    """Changes whenever the app must be loaded again."""
    output: str
    """What a server has printed, while it is starting and after it has failed."""
    nested: bool
    """The page may frame other sites, so the app needs a frame around it that may not."""


class OpenPreview(ProjectRequest):
    """Opens a view of the app, or gives one another change. The `Ack` has `preview`, and a participant's `storage`."""

    type: Literal["open preview"] = "open preview"
    view: ViewId
    project: int
    base: Annotated[str, Field(max_length=500, pattern=r"^https?://[A-Za-z0-9._:\[\]-]+/([A-Za-z0-9._~%@+-]+/)*$")]
    """Where the browser finds previews. Behind a proxy, only it knows."""
    change: ChangePart | None = None
    restart: bool = False
    """Start a server again that has failed or is resting."""


class WatchPreview(ProjectRequest):
    """Acknowledged when a view is no longer as it was `seen`, or after a while. With no `preview`, open it again."""

    type: Literal["watch preview"] = "watch preview"
    view: ViewId
    seen: AppStatus


class ClosePreview(ProjectRequest):
    """The panel no longer shows a view."""

    type: Literal["close preview"] = "close preview"
    view: ViewId


class KeepStorage(ProjectRequest):
    """Changes what the participant's app has in `localStorage`. None removes an item."""

    roles = ("participant",)
    type: Literal["keep storage"] = "keep storage"
    project: int
    stored: dict[str, str | None]
