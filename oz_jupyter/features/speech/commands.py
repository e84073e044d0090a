"""Which clips are taken, what follows from their words, and what a browser reports of speaking."""

from typing import Literal

from oz_jupyter.core.commands import MAX_TEXT, Send, SessionCommand
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.events.turns import OTHER, TurnStopped
from oz_jupyter.core.feature import Feature
from oz_jupyter.core.feature_list import features_of, first
from oz_jupyter.core.rules.levels import assigned_level, first_backend, level_of, route_for
from oz_jupyter.core.seats import UNAVAILABLE, Seat
from oz_jupyter.core.settings.levels import BY_HAND
from oz_jupyter.core.speech import SpokenClip, container_of
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.core.tables import Commands
from oz_jupyter.features.language.words import phrase
from oz_jupyter.features.procedure.state import progress_of
from oz_jupyter.features.speech.events import Playback, ReplyPlayed, SpeechUnsent, Transcription, TurnTranscribed
from oz_jupyter.features.speech.settings import has_voice, speech_of
from oz_jupyter.features.speech.state import SpokenMessages, TurnSpeech

ALL_CLIPS = 200_000_000
"""The bytes of one session's, which is some twelve hours of speech."""
MOST_PENDING = 20

commands = Commands()


def check_clip(session: SessionState, seat: Seat, command: Send) -> None:
    """Refuse a spoken message that the settings or the limits do not allow."""
    assert command.speech
    audio, spoken = command.speech.audio, SpokenMessages.of(session)
    if seat.role != "participant" or command.text or not has_voice(session.settings) or not container_of(audio):
        raise OzError(UNAVAILABLE)
    if spoken.size + len(audio) > ALL_CLIPS or len(spoken.pending) >= MOST_PENDING:
        raise OzError(phrase("too_much_speech"))


def transcribed(state: State, session: SessionState, turn: TurnState, text: str | None) -> list[PendingEvent]:
    """Return the events for a clip's words, which are None if the transcriber failed.

    A message with no words ends there, as with a real system, unless its reply is up to an operator who has heard it.
    """
    if not turn.awaits_words:
        return []
    outcome: Transcription = "failed" if text is None else "ok" if text else "no words"
    text, waiting = (text or "")[:MAX_TEXT], turn in session.waiting
    kind = first(features_of(session).ask(Feature.classify, session, text)) if waiting and text else None
    route = route_for(state, session, kind) if kind and kind != turn.kind else None
    heard = level_of(session, turn) in BY_HAND and speech_of(turn.settings).operator_hears
    body = TurnTranscribed(
        outcome=outcome,
        missed=waiting and not text and not heard,
        level=assigned_level(session, route) if route else turn.level,
        backend=first_backend(session, kind or OTHER).name if route else turn.backend,
        text=text,
    )
    return [PendingEvent(one, turn.number) for one in (body, route, body.missed and TurnStopped()) if one]


class KeepUnsent(SessionCommand):
    """Hands in a spoken message that the end of its step kept from being sent, and that cannot be said again."""

    roles, after_end, automatic = ("participant",), "decide", True
    type: Literal["keep unsent"] = "keep unsent"
    page: int
    speech: SpokenClip


@commands.on(KeepUnsent)
def _keep(state: State, session: SessionState, seat: Seat, command: KeepUnsent) -> list[PendingEvent]:
    spoken, audio = SpokenMessages.of(session), command.speech.audio
    wanted = command.page in spoken.steps and session.status != "withdrawn"
    if not (wanted and container_of(audio)) or spoken.size + len(audio) > ALL_CLIPS:
        raise OzError(UNAVAILABLE)
    if (clip := command.speech.as_part()).sha256 in spoken.unsent:  # A duplicated tab has it too.
        return []
    block = next((block.number for block in progress_of(session).blocks if block.entry == command.page), None)
    return [PendingEvent(SpeechUnsent(block=block, clip=clip), actor="participant")]


class ReportPlayback(SessionCommand):
    """Reports that a browser has begun or ceased to speak a reply."""

    roles, after_end, automatic = ("participant",), "ignore", True
    type: Literal["playback"] = "playback"
    message: int
    playback: Playback


@commands.on(ReportPlayback)
def _report(state: State, session: SessionState, seat: Seat, command: ReportPlayback) -> list[PendingEvent]:
    turn = session.turns.get(session.cursor.replies.get(command.message, 0))
    if turn is None or not has_voice(turn.settings):
        return []
    # A second device may report too. What one of them has played stands.
    before = TurnSpeech.of(turn).playback
    news = {None: True, "unavailable": command.playback == "started", "started": command.playback != "started"}
    return (
        [PendingEvent(ReplyPlayed(playback=command.playback), turn.number, "participant")] if news.get(before) else []
    )
