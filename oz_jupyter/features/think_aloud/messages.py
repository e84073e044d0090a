"""How a recording reaches the server, and how it is transcribed."""

from typing import Annotated, Literal

from pydantic import Base64Bytes, Field

from oz_jupyter.core.commands import Request
from oz_jupyter.features.think_aloud.events import Source

LARGEST_RECORDED_PIECE = 48_000
"""Small, since a message may have to wait behind one on a slow link."""
_Seconds = Annotated[float, Field(ge=0, le=10**8)]


class RecordPiece(Request):
    """A piece of a take. One that has arrived before is acknowledged again."""

    roles = ("participant",)
    type: Literal["record piece"] = "record piece"
    page: int
    source: Source
    take: Annotated[str, Field(pattern="^[0-9a-f]{1,32}$")]
    piece: Annotated[int, Field(ge=0)]
    content: Annotated[Base64Bytes, Field(max_length=LARGEST_RECORDED_PIECE)]
    until_s: Annotated[float, Field(ge=0, le=3600)]
    age_s: _Seconds
    last: bool = False


class TranscribeTakes(Request):
    """Transcribes what a session has recorded and is not transcribed yet. `model` is a Whisper model to use."""

    type: Literal["transcribe"] = "transcribe"
    session: str
    model: str | None = None
