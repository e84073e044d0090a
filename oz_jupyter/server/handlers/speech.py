"""Stores a participant's clips, and gives panels the audio that they may hear."""

import asyncio
import base64

from oz_jupyter.core.commands import Send, SessionCommand
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.parts import text_of
from oz_jupyter.core.record import Record
from oz_jupyter.core.rules.decide import decide
from oz_jupyter.core.seats import UNAVAILABLE
from oz_jupyter.engine.storing import store_files
from oz_jupyter.features.speech.commands import KeepUnsent
from oz_jupyter.features.speech.messages import GetSpeech, ReadClip, ReplySpeech
from oz_jupyter.features.speech.sentences import spoken_pieces
from oz_jupyter.features.speech.service.session import SessionSpeech
from oz_jupyter.features.speech.settings import has_voice, speech_of
from oz_jupyter.features.speech.state import clip_of
from oz_jupyter.log.session_files import SessionFiles
from oz_jupyter.server.handlers.base import Handler, ParticipantHandler
from oz_jupyter.server.protocol import Ack


class VoiceHandler(ParticipantHandler):
    """The participant's side of a spoken conversation."""

    requests = (GetSpeech,)

    async def prepare(self, command: SessionCommand) -> SessionCommand:
        """Store a command's clip, unless the command is going to be refused."""
        if isinstance(command, Send | KeepUnsent) and command.speech and self.context:
            session = self.context.session
            if f"participant:{command.id}" not in session.commands:
                decide(self.engine.state, self.connection.seat, session.id, command)
                await store_files(self.engine.folder, self.engine.event_store, session, command.speech.audio)
        return command

    async def handle(self, request: GetSpeech) -> list[Record]:
        self.connection.answer_later(request, self._speech(request))
        return []

    async def _speech(self, request: GetSpeech) -> Ack:
        if (context := self.context) is None or context.closing:
            raise OzError(UNAVAILABLE)
        turn = context.session.turns.get(context.session.cursor.replies.get(request.message, 0))
        if turn is None or not has_voice(turn.settings):
            raise OzError(UNAVAILABLE)
        pieces = await asyncio.to_thread(spoken_pieces, text_of(turn.reply.whole) * (turn.status == "answered"))
        text, audio = "".join(pieces[request.piece : request.piece + 1]), None
        if text and speech_of(turn.settings).voice.url:
            audio = base64.b64encode(await context.service(SessionSpeech).voiced(turn, request.piece, text)).decode()
        return Ack(id=request.id, speech=ReplySpeech(text=text, audio=audio, last=request.piece + 1 >= len(pieces)))


class ClipHandler(Handler):
    """Lets the backstage hear a spoken message, if the study allows that."""

    requests = (ReadClip,)

    async def handle(self, request: ReadClip) -> list[Record]:
        if not self.connection.seat.sees(request.session) or request.session not in self.engine.state.sessions:
            raise OzError(UNAVAILABLE)
        await self.engine.load(request.session)
        turn = self.engine.state.sessions[request.session].turns.get(request.turn)
        if turn is None or (clip := clip_of(turn)) is None or not speech_of(turn.settings).operator_hears:
            raise OzError(UNAVAILABLE)
        audio = await asyncio.to_thread(SessionFiles(self.engine.folder, request.session).read, clip.sha256)
        return [Ack(id=request.id, base64=base64.b64encode(audio).decode())]
