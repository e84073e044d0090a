"""What a replay can play of a session's microphone, screen and spoken messages."""

from collections.abc import Sequence
from datetime import datetime

from oz_jupyter.core.events.base import Body, Event
from oz_jupyter.core.events.turns import TurnAsked
from oz_jupyter.core.parts import SpeechPart, only
from oz_jupyter.core.record import Record
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.features.speech.events import SpeechUnsent
from oz_jupyter.features.think_aloud.events import Source
from oz_jupyter.features.think_aloud.state import Recordings


class PlayedTake(Record):
    """A take, in seconds from the replay's first moment."""

    name: str
    source: Source
    media_type: str
    start: float
    end: float


class PlayedClip(Record):
    """A spoken message, with the second at which it arrived."""

    turn: int | None
    """None if it was never sent."""
    at: float
    sha256: str
    media_type: str


class ReplayMedia(Record):
    """The times of a replay. It has nobody's words, since a notebook may save it."""

    moments: list[float]
    takes: list[PlayedTake]
    clips: list[PlayedClip]


def replay_media(session: SessionState, moments: Sequence[Event]) -> ReplayMedia | None:
    """Return what there is to play along with the moments of these events, if anything."""

    def second(time: datetime) -> float:
        return round((time - moments[0].time).total_seconds(), 3)

    takes = [
        PlayedTake(
            name=take.name,
            source=take.source,
            media_type=take.media_type,
            start=second(take.began_at),
            end=second(take.ended_at),
        )
        for take in Recordings.of(session).takes.values()
    ]
    clips = [
        PlayedClip(turn=event.turn, at=second(event.time), sha256=clip.sha256, media_type=clip.media_type)
        for event in moments
        for clip in clips_in(event.body)
    ]
    seconds = [second(event.time) for event in moments]
    return ReplayMedia(moments=seconds, takes=takes, clips=clips) if takes or clips else None


def clips_in(body: Body) -> Sequence[SpeechPart]:
    """Return the spoken message that an event has, or nothing."""
    if isinstance(body, SpeechUnsent):
        return [body.clip] if body.clip else []
    return only(SpeechPart, body.parts) if isinstance(body, TurnAsked) else []
