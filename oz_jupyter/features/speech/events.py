"""The events of what was said aloud, both ways."""

from typing import Literal

from oz_jupyter.core.events.base import Body, Content
from oz_jupyter.core.parts import SpeechPart
from oz_jupyter.core.settings.levels import Level

Transcription = Literal["ok", "no words", "failed"]
Playback = Literal["started", "finished", "interrupted", "unavailable"]


class TurnTranscribed(Body):
    """The words of a spoken message, and the level and backend that they route it to."""

    kind = "turn.transcribed"
    outcome: Transcription
    missed: bool = False
    """The participant is told that it was not understood."""
    level: Level
    backend: str
    text: Content[str] = ""


class SpeechUnsent(Body):
    """What a participant was saying when their task or session ended. It opens no turn."""

    kind = "speech.unsent"
    block: int | None
    clip: Content[SpeechPart | None] = None


class ReplyVoiced(Body):
    """A server has made the audio of one piece of a reply, which is in the session's folder."""

    kind = "reply.voiced"
    piece: int
    sha256: Content[str] = ""


class ReplyPlayed(Body):
    """The participant's browser has begun or ceased to speak a reply, or could not."""

    kind = "reply.played"
    playback: Playback
