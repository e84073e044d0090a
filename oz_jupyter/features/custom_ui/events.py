"""The events of the researcher's own interface."""

from typing import Annotated, Literal

from pydantic import Field

from oz_jupyter.core.events.base import Body, Content
from oz_jupyter.core.events.observed import Observed


class InterfaceLoaded(Body):
    """The files that `ui` and `avatar` name, as the participant gets them from here on."""

    kind = "interface.loaded"
    source: Content[str | None] = None
    avatar: Content[str | None] = None


class InterfaceFailed(Observed):
    """The researcher's module has raised an error in the participant's browser."""

    kind = "interface.failed"
    type: Literal["fault"] = "fault"
    message: Content[Annotated[str, Field(max_length=4000)]] = ""
