"""A clip of speech, as a browser sends it with a message."""

import hashlib
import re
from typing import Annotated

from pydantic import Base64Bytes, Field

from oz_jupyter.core.parts import SpeechPart
from oz_jupyter.core.record import Record

LONGEST_CLIP_S = 60
LARGEST_CLIP = 2_000_000
# A decoder would also take a playlist, and fetch what that names.
_CONTAINERS = {rb"\x1a\x45\xdf\xa3": "webm", rb"OggS": "ogg", rb"....ftyp": "mp4", rb"RIFF....WAVE": "wav"}


def container_of(start: bytes) -> str | None:
    """Return the format of a recording by its first bytes, or None if it is none that browsers record in."""
    return next((name for magic, name in _CONTAINERS.items() if re.match(magic, start, re.DOTALL)), None)


class SpokenClip(Record):
    """What the participant said."""

    audio: Annotated[Base64Bytes, Field(max_length=LARGEST_CLIP)]
    seconds: Annotated[float, Field(gt=0, le=2 * LONGEST_CLIP_S)]

    def as_part(self) -> SpeechPart:
        sha256, media_type = hashlib.sha256(self.audio).hexdigest(), f"audio/{container_of(self.audio)}"
        return SpeechPart(sha256=sha256, media_type=media_type, size=len(self.audio), seconds=self.seconds)
