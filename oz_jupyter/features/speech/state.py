"""What became of a turn's speech."""

from dataclasses import dataclass, field
from datetime import datetime

from oz_jupyter.core.events.base import Event
from oz_jupyter.core.events.sessions import SessionConfigured
from oz_jupyter.core.events.turns import TurnAsked
from oz_jupyter.core.folds.shared import touch_cursor
from oz_jupyter.core.parts import SpeechPart, extras_of, only, parts_of
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.core.tables import Folds, turn_of
from oz_jupyter.features.procedure.events import StepEntered
from oz_jupyter.features.speech.events import (
    Playback,
    ReplyPlayed,
    ReplyVoiced,
    SpeechUnsent,
    Transcription,
    TurnTranscribed,
)
from oz_jupyter.features.speech.settings import has_voice

folds = Folds()


@dataclass(slots=True)
class TurnSpeech(Slice):
    """How a turn's message was written down, and how its reply was spoken."""

    kept = ("outcome", "transcribed_at", "playback", "played_at")

    outcome: Transcription | None = None
    transcribed_at: datetime | None = None
    playback: Playback | None = None
    played_at: datetime | None = None
    voiced: dict[int, str] = field(default_factory=dict)
    """The hash of each piece's audio."""


@dataclass(slots=True)
class SpokenMessages(Slice):
    """A session's clips."""

    size: int = 0
    pending: list[int] = field(default_factory=list)
    """The turns whose words are not known yet."""
    steps: set[int] = field(default_factory=set)
    """The entries of the steps at which the participant could speak."""
    unsent: set[str] = field(default_factory=set)
    """The hashes of the clips that were handed in."""


def clip_of(turn: TurnState) -> SpeechPart | None:
    """Return a turn's clip, if its message was spoken."""
    return next(iter(only(SpeechPart, turn.prompt or ())), None)


@folds.on(SessionConfigured, StepEntered)
def _offered(session: SessionState, body: SessionConfigured | StepEntered, event: Event) -> None:
    if session.phase.chatting and has_voice(session.settings):
        SpokenMessages.of(session).steps.add(session.phase.entry)


@folds.on(SpeechUnsent)
def _unsent(session: SessionState, body: SpeechUnsent, event: Event) -> None:
    if body.clip:
        spoken = SpokenMessages.of(session)
        spoken.size += body.clip.size
        spoken.unsent.add(body.clip.sha256)


@folds.on(TurnAsked)
def _asked(session: SessionState, body: TurnAsked, event: Event) -> None:
    if clip := clip_of(turn := turn_of(session, event)):
        spoken = SpokenMessages.of(session)
        spoken.size += clip.size
        spoken.pending.append(turn.number)


@folds.on(TurnTranscribed)
def _transcribed(session: SessionState, body: TurnTranscribed, event: Event) -> None:
    turn, spoken = turn_of(session, event), SpokenMessages.of(session)
    own, status = TurnSpeech.of(turn), {"status": "missed" if body.missed else "settled"}
    own.outcome, own.transcribed_at, turn.level, turn.backend = body.outcome, event.time, body.level, body.backend
    rest = (part.model_copy(update=status) if part.type == "speech" else part for part in extras_of(turn.prompt or ()))
    turn.prompt = (*parts_of(body.text), *rest)
    spoken.pending = [number for number in spoken.pending if number != turn.number]
    if turn.chat == session.chat:
        touch_cursor(session, turn)


@folds.on(ReplyVoiced)
def _voiced(session: SessionState, body: ReplyVoiced, event: Event) -> None:
    if body.sha256:
        TurnSpeech.of(turn_of(session, event)).voiced[body.piece] = body.sha256


@folds.on(ReplyPlayed)
def _played(session: SessionState, body: ReplyPlayed, event: Event) -> None:
    own = TurnSpeech.of(turn_of(session, event))
    own.playback, own.played_at = body.playback, own.played_at or (event.time if body.playback == "started" else None)
