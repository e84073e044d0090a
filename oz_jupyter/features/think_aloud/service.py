"""Stores the pieces of a recording, and transcribes its takes when the researcher asks."""

import asyncio
from datetime import timedelta

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.engine.service import EngineApi, Service
from oz_jupyter.engine.storing import store_files
from oz_jupyter.features.language.catalogue import base_of
from oz_jupyter.features.language.words import words_of
from oz_jupyter.features.speech.service.transcribers import Transcribers
from oz_jupyter.features.speech.settings import WHISPER, AudioModel, speech_of
from oz_jupyter.features.think_aloud.commands import RecordingFullError, is_new, recorded, reported
from oz_jupyter.features.think_aloud.events import TakeTranscribed, Utterance
from oz_jupyter.features.think_aloud.messages import RecordPiece
from oz_jupyter.features.think_aloud.state import Recordings, Take
from oz_jupyter.log.takes import read_take

_NICENESS = 19
_TAKE_S = 3600
_QUIET = timedelta(minutes=1)
"""A take that a reload has cut short has no last piece, and counts as over after this long."""


class ThinkAloudService(Service):
    """Has transcribers of its own, so that a long recording never keeps a spoken message waiting."""

    def __init__(self, engine: EngineApi) -> None:
        super().__init__(engine)
        self._transcribers = Transcribers(engine.folder, _NICENESS)
        self._one_at_a_time = asyncio.Lock()

    async def record(self, session: SessionState, piece: RecordPiece) -> None:
        """Store a piece and log it, once however often it is sent."""
        event_store = self.engine.event_store
        arrived_at = event_store.now()
        try:
            if is_new(session, piece, arrived_at):
                [sha256] = await store_files(self.engine.folder, event_store, session, piece.content)
                await event_store.apply(
                    session.id, lambda: recorded(session, piece, sha256, arrived_at, event_store.now())
                )
        except RecordingFullError:
            await event_store.apply(session.id, lambda: reported(session, piece.source, "full"))
            raise

    async def transcribe(self, session: SessionState, model: str | None) -> None:
        """Transcribe each take of the microphone that is over. One that fails does not keep the rest from it."""
        transcriber = AudioModel(model=model) if model else speech_of(session.settings).transcriber
        async with self._one_at_a_time:
            failure = None
            for take in [take for take in Recordings.of(session).takes.values() if self._is_owed(session, take)]:
                await self._transcribers.load(transcriber)
                try:
                    await self._transcribe(session, take, transcriber)
                except OzError as error:
                    failure = OzError(f"The take {take.name} of session {session.id!r} has no transcript. {error}")
            if failure and session.status != "withdrawn":
                raise failure

    async def close(self) -> None:
        await self._transcribers.close()

    def _is_owed(self, session: SessionState, take: Take) -> bool:
        over = take.closed or session.status != "open" or self.engine.event_store.now() - take.ended_at > _QUIET
        return take.source == "audio" and take.transcribed < take.pieces and over

    async def _transcribe(self, session: SessionState, take: Take, transcriber: AudioModel) -> None:
        pieces, language = take.pieces, base_of(words_of(session.settings).tag)
        audio = await asyncio.to_thread(read_take, self.engine.folder, session.id, take.name)
        segments = await self._transcribers.transcribe(transcriber, audio, language, _TAKE_S, timed=True)
        # More of it may have come since it was last transcribed. What has been numbered, and perhaps coded, stays.
        known = max((said.utterance.end_s for said in Recordings.of(session).said if said.take is take), default=0)
        new = (one for one in segments if (one.start + one.end) / 2 >= known)
        body = TakeTranscribed(
            take=take.name,
            pieces=pieces,
            model=(transcriber.model or WHISPER).rstrip("/").rpartition("/")[2],
            host=transcriber.host,
            utterances=tuple(Utterance(start_s=one.start, end_s=one.end, text=one.text.strip()) for one in new),
        )
        await self.engine.event_store.record(session.id, lambda: [PendingEvent(body, actor="owner")])
