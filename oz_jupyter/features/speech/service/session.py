"""Writes each clip down as it arrives, and has a server speak the pieces of a reply."""

import asyncio
from collections.abc import Coroutine
from functools import partial

from oz_jupyter.backends.keys import read_key
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.seats import UNAVAILABLE
from oz_jupyter.core.settings.levels import BY_HAND
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.engine.named_files import FileRequest, LoadedFiles
from oz_jupyter.engine.service import EngineApi, Service
from oz_jupyter.engine.session_context import SessionContext
from oz_jupyter.engine.session_service import SessionService
from oz_jupyter.engine.storing import store_files
from oz_jupyter.features.language.catalogue import base_of
from oz_jupyter.features.language.words import words_of
from oz_jupyter.features.speech.commands import transcribed
from oz_jupyter.features.speech.events import ReplyVoiced
from oz_jupyter.features.speech.service.servers import speak_at
from oz_jupyter.features.speech.service.transcribers import NEEDS_WHISPER, Transcribers, can_run
from oz_jupyter.features.speech.settings import AudioModel, has_voice, speech_of
from oz_jupyter.features.speech.state import SpokenMessages, TurnSpeech, clip_of
from oz_jupyter.log.session_files import SessionFiles

_NICENESS = 5
_VOICE_S = 30


class SpeechService(Service):
    """Transcribes for every session. A clip's words are logged even if its session has ended meanwhile."""

    def __init__(self, engine: EngineApi) -> None:
        super().__init__(engine)
        self.transcribers = Transcribers(engine.folder, _NICENESS)
        self._contexts: dict[str, SessionContext] = {}
        self._tasks: dict[object, asyncio.Task[None]] = {}
        self._resumed = False

    def attach(self, context: SessionContext) -> SessionService:
        self._contexts[context.session.id] = context
        return SessionSpeech(self, context)

    async def load(self, request: FileRequest) -> LoadedFiles | None:
        settings, speech = request.after, speech_of(request.after)
        if not has_voice(settings) or not request.names("features", "speech", "level", "backend"):
            return None
        by_ear = speech.operator_hears and (settings.level in BY_HAND or settings.backend.kind == "human")
        if not (by_ear or can_run(speech.transcriber)):
            raise OzError(NEEDS_WHISPER)
        for name in filter(None, (speech.transcriber.key_env, speech.voice.key_env)):
            read_key(name)
        return None

    def start(self) -> None:
        for session in () if self._resumed else self.engine.state.loaded():
            self.follow(session)
        self._resumed = True

    def follow(self, session: SessionState) -> None:
        """Begin on each of a session's clips that has no words yet."""
        for number in SpokenMessages.of(session).pending:
            if (session.id, number) not in self._tasks:
                self._begin((session.id, number), self._transcribe(session, session.turns[number]))

    def warm(self, session: SessionState, transcriber: AudioModel) -> None:
        """Load a model, so that the first clip does not wait and the operator hears of a mistake now."""

        async def load() -> None:
            try:
                await self.transcribers.load(transcriber)
            except OzError as error:
                self._warn(session, f"Spoken messages will have no transcript. {error}")

        self._begin(object(), load())

    async def close(self) -> None:
        for task in self._tasks.values():
            task.cancel()
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)
        await self.transcribers.close()

    def _begin(self, key: object, work: Coroutine[None, None, None]) -> None:
        if self.engine.closed:
            work.close()
            return
        self._tasks[key] = asyncio.create_task(work)
        self._tasks[key].add_done_callback(lambda _: self._tasks.pop(key))

    async def _transcribe(self, session: SessionState, turn: TurnState) -> None:
        if (clip := clip_of(turn)) is None:
            return
        settings, text = turn.settings, None
        try:
            # Also while a model is downloaded, so that no message waits for ever.
            async with asyncio.timeout(2 * settings.deadline_s):
                audio = await asyncio.to_thread(SessionFiles(self.engine.folder, session.id).read, clip.sha256)
                transcriber, language = speech_of(settings).transcriber, base_of(words_of(settings).tag)
                segments = await self.transcribers.transcribe(transcriber, audio, language, settings.deadline_s)
            text = "".join(segment.text for segment in segments).strip()
        except (OzError, TimeoutError) as error:
            self._warn(session, f"Message {turn.number} has no transcript. {str(error) or 'The model was not ready.'}")
        rule = partial(transcribed, self.engine.state, session, turn, text)
        await asyncio.shield(self.engine.event_store.record(session.id, rule))

    def _warn(self, session: SessionState, trouble: str) -> None:
        if (context := self._contexts.get(session.id)) and session.status == "open":
            context.warn(trouble)


class SessionSpeech(SessionService):
    """One session's clips, and its replies' audio."""

    def __init__(self, service: SpeechService, context: SessionContext) -> None:
        self._service = service
        self._context = context
        self._warmed: set[AudioModel] = set()
        self._speaking = asyncio.Lock()

    def notice(self) -> None:
        session = self._context.session
        self._service.follow(session)
        if has_voice(session.settings) and (model := speech_of(session.settings).transcriber) not in self._warmed:
            self._warmed.add(model)
            self._service.warm(session, model)

    async def voiced(self, turn: TurnState, piece: int, text: str) -> bytes:
        """Return the audio of a piece of a reply. It is made once, and logged before anybody hears it."""
        context, session = self._context, self._context.session
        async with self._speaking:
            if known := TurnSpeech.of(turn).voiced.get(piece):
                return await asyncio.to_thread(SessionFiles(context.study, session.id).read, known)
            try:
                async with asyncio.timeout(_VOICE_S):
                    audio = await speak_at(speech_of(turn.settings).voice, text)
            except (OzError, TimeoutError) as error:
                context.warn(f"Reply {turn.number} was not spoken. {str(error) or 'The speech server took too long.'}")
                raise OzError(UNAVAILABLE) from None
            [sha256] = await store_files(context.study, context.event_store, session, audio)
            await context.record(lambda: [PendingEvent(ReplyVoiced(piece=piece, sha256=sha256), turn.number)])
            return audio
