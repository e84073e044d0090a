"""How voice joins the core."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Self

from oz_jupyter.core.columns import Column, TurnColumns, between
from oz_jupyter.core.commands import Send, SessionCommand
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.events.sessions import CopiesListed
from oz_jupyter.core.feature import Feature, Fields, TurnViewPart
from oz_jupyter.core.prompt import Brief
from oz_jupyter.core.report import Results, ResultTopic, SetupTopic
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.settings.design import Design
from oz_jupyter.core.settings.settings import AgentSlot, Settings
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.core.views.profile import VoiceProfile
from oz_jupyter.features.speech import events
from oz_jupyter.features.speech.commands import check_clip, commands
from oz_jupyter.features.speech.events import Playback, Transcription
from oz_jupyter.features.speech.messages import GetSpeech, ReadClip
from oz_jupyter.features.speech.report import copies_at, described, sentences
from oz_jupyter.features.speech.settings import SpeechSettings, has_voice, speech_of
from oz_jupyter.features.speech.state import SpokenMessages, TurnSpeech, clip_of, folds

_ABOUT_VOICE = (
    "They may speak to you, so a message can have mistakes of transcription. Your reply is read aloud: answer in a few "
    "plain sentences, as you would say them. A code block is shown and not read."
)
_COLUMNS = TurnColumns(
    "copied",
    Column(
        "speech_s",
        "float",
        "For a [spoken](voice.md) message, the length of its clip",
        lambda r: (clip := clip_of(r.turn)) and clip.seconds,
    ),
    Column(
        "transcription",
        "text",
        "How it was written down as `prompt`: `ok`, `no words` or `failed`",
        lambda r: TurnSpeech.of(r.turn).outcome,
    ),
    Column(
        "transcription_s",
        "float",
        "How long that took. A backend waits for it, as part of `queue_s`",
        lambda r: between(r.turn.asked_at, TurnSpeech.of(r.turn).transcribed_at),
    ),
    Column(
        "playback",
        "text",
        "How the reply was spoken: `finished`, `interrupted`, only `started`, or `unavailable` with no voice",
        lambda r: TurnSpeech.of(r.turn).playback,
    ),
    Column("played_at", "time", "When it began to be spoken", lambda r: TurnSpeech.of(r.turn).played_at),
)


class SpeechTurnView(TurnViewPart):
    audible: bool
    """The operator may hear its clip."""
    transcription: Transcription | None
    playback: Playback | None

    @classmethod
    def of(cls, session: SessionState, turn: TurnState) -> Self:
        own = TurnSpeech.of(turn)
        audible = clip_of(turn) is not None and speech_of(turn.settings).operator_hears
        return cls(audible=audible, transcription=own.outcome, playback=own.playback)


class SpeechFeature(Feature):
    settings = SpeechSettings
    events = events
    folds = folds
    commands = commands
    requests = (GetSpeech, ReadClip)
    turn_view = SpeechTurnView
    turn_columns = (_COLUMNS,)
    service = "oz_jupyter.features.speech.service.session:SpeechService"

    def before_command(self, session: SessionState, seat: Seat, command: SessionCommand) -> list[PendingEvent]:
        if isinstance(command, Send) and command.speech:
            check_clip(session, seat, command)
        return []

    def brief(self, session: SessionState, slot: AgentSlot, brief: Brief) -> Brief:
        spoken = has_voice(session.settings) and brief.drafts_turns
        return replace(brief, instructions=(*brief.instructions, _ABOUT_VOICE)) if spoken else brief

    def stays_loaded(self, session: SessionState) -> bool:
        return bool(SpokenMessages.of(session).pending)

    def profile_fields(self, session: SessionState) -> Fields:
        if not (has_voice(session.settings) and session.phase.chatting):
            return {}
        speech = speech_of(session.settings)
        name = None if speech.voice.url else speech.voice.name
        return {"voice": VoiceProfile(hands_free=speech.hands_free, headphones=speech.headphones, voice=name)}

    def leftovers(self, state: State, session: SessionState) -> CopiesListed | None:
        turns = session.turns.values()
        hosts = [speech_of(turn.settings).transcriber.host for turn in turns if clip_of(turn)]
        hosts += [speech_of(turn.settings).voice.host for turn in turns if TurnSpeech.of(turn).voiced]
        return copies_at(hosts)

    def report(self, topic: ResultTopic, of: Results) -> Iterator[str]:
        if topic == "sources":
            yield from sentences(of)

    def describe(self, topic: SetupTopic, design: Design, used: Sequence[Settings]) -> Iterator[str]:
        spoken = (speech_of(settings) for settings in used if has_voice(settings))
        yield from dict.fromkeys(sentence for speech in spoken for sentence in described(topic, speech))
