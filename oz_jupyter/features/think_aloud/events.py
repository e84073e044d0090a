"""The events of a think-aloud recording. A take is one run of one recorder, and its pieces joined are a file."""

from typing import Literal

from pydantic import JsonValue

from oz_jupyter.core.events.base import Body, Content
from oz_jupyter.core.record import Record

Source = Literal["audio", "screen"]
DeviceState = Literal["on", "paused", "refused", "missing", "insecure", "stopped", "skipped", "full"]


class PieceRecorded(Body):
    """The next piece of a take is in the session's folder."""

    kind = "recording.piece"
    source: Source
    entry: int
    """The step that it was recorded at."""
    take: Content[str] = ""
    sha256: Content[str] = ""
    container: Content[str | None] = None
    """The take's format, with its first piece."""
    size: int
    until_s: float
    """How much of the take there is with this piece."""
    age_s: float
    """How long before it was sent the take began."""
    last: bool = False


class DeviceReported(Body):
    """The participant's microphone or screen is working, or why it is not."""

    kind = "recording.device"
    source: Source
    state: DeviceState


class Utterance(Record):
    """Some words, with the seconds of their take at which they start and end."""

    start_s: float
    end_s: float
    text: str


class TakeTranscribed(Body):
    """What was said in a take, or in as much of it as had arrived since it was last transcribed."""

    kind = "recording.transcribed"
    take: Content[str] = ""
    pieces: int
    model: str
    host: str | None
    utterances: Content[tuple[Utterance, ...]] = ()

    def plain(self) -> dict[str, JsonValue]:
        """Without the words, which are in `transcript()`, and in no shareable export."""
        return {"take": self.take, "model": self.model, "utterances": len(self.utterances)}
