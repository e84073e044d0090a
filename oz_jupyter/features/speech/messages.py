"""How audio travels to a panel."""

from typing import Annotated, Literal

from pydantic import Field

from oz_jupyter.core.commands import Request
from oz_jupyter.core.record import Record


class GetSpeech(Request):
    """The `Ack` has one piece of a finished reply, as `speech`."""

    roles = ("participant",)
    type: Literal["get speech"] = "get speech"
    message: int
    piece: Annotated[int, Field(ge=0)]


class ReplySpeech(Record):
    """A few sentences of a reply."""

    text: str
    audio: str | None
    """An MP3 in base64. With none, the device speaks the text."""
    last: bool


class ReadClip(Request):
    """The `Ack` has the audio of a spoken message, as `base64`."""

    roles = ("operator", "observer")
    type: Literal["read clip"] = "read clip"
    session: str
    turn: int
