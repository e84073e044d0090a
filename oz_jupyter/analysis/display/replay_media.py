"""What a replay can play of a session's microphone, screen and spoken messages."""

from collections.abc import Sequence
from datetime import datetime

from oz_jupyter.core.record import Record
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.features.speech.state import clip_of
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

    turn: int
    at: float
    media_type: str


class ReplayMedia(Record):
    """The times of a replay. It has nobody's words, since a notebook may save it."""

    moments: list[float]
    takes: list[PlayedTake]
    clips: list[PlayedClip]


def replay_media(session: SessionState, times: Sequence[datetime]) -> ReplayMedia | None:
    """Return what there is to play along with moments at these times, if anything."""

    def second(time: datetime) -> float:
        return round((time - times[0]).total_seconds(), 3)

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
        PlayedClip(turn=turn.number, at=second(turn.asked_at), media_type=clip.media_type)
        for turn in session.turns.values()
        if (clip := clip_of(turn)) and turn.asked_at
    ]
    return ReplayMedia(moments=list(map(second, times)), takes=takes, clips=clips) if takes or clips else None
