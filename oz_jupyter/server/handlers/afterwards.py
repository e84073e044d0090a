"""The owner's requests that take a while: an import, a rerun, and hidden tests that are still owed."""

import asyncio
import logging
from functools import partial
from pathlib import Path

from oz_jupyter.analysis.importers.conversation import Conversation, Names
from oz_jupyter.analysis.importers.formats import read_conversations
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.record import Record
from oz_jupyter.core.state.study import State
from oz_jupyter.engine.engine import Engine
from oz_jupyter.features.grading.messages import Grade
from oz_jupyter.features.grading.service.grader import Grader
from oz_jupyter.features.imports.messages import Import
from oz_jupyter.features.imports.state import ImportMark
from oz_jupyter.features.reruns.messages import RunAgain
from oz_jupyter.features.reruns.service import RerunService
from oz_jupyter.features.training.service.sessions import TrainingService
from oz_jupyter.server.handlers.base import Handler
from oz_jupyter.server.protocol import Ack, Refused

_EVENTS_AT_ONCE = 500
"""Live sessions get their turn between two commits of an import."""
_log = logging.getLogger(__name__)


class AfterwardsHandler(Handler):
    """Carries out work on sessions that are over."""

    requests = (Grade, Import, RunAgain)

    async def handle(self, request: Grade | Import | RunAgain) -> list[Record]:
        self.connection.answer_later(self._carry_out(request))
        return []

    async def _carry_out(self, request: Grade | Import | RunAgain) -> Ack | Refused:
        engine, text = self.engine, None
        try:
            if isinstance(request, Import):
                text = await _import(engine, request)
                self.connection.study.digester.catch_up()
            elif isinstance(request, Grade):
                await engine.read_design()
                await engine.service(Grader).catch_up()
                await engine.service(TrainingService).checker.catch_up()
            else:
                await engine.service(RerunService).rerun(request.session, request.run, request.turns, request.settings)
        except OzError as error:
            return Refused(id=request.id, message=str(error))
        except Exception:  # Our own fault, or a third party's backend's. The client must stop waiting.
            _log.exception("A request failed")
            return Refused(id=request.id, message="Oz failed on this request. The server's log has the details.")
        return Ack(id=request.id, text=text)


async def _import(engine: Engine, request: Import) -> str:
    """The whole file is checked first. Each session is one commit, so a cut import can be redone."""
    path, names = Path(request.path), Names(engine.state)
    conversations = await asyncio.to_thread(read_conversations, path, request.format, request.options, names)
    known = {ImportMark.of(session).fingerprint for session in engine.state.sessions.values()}
    new = [conversation for conversation in conversations if conversation.fingerprint not in known]
    for conversation in new:
        _events_for(engine.state, conversation)
    batch, size = [], 0
    for conversation in new:
        batch.append(conversation)
        size += len(conversation.events)
        if size >= _EVENTS_AT_ONCE or conversation is new[-1]:
            await asyncio.gather(
                *(engine.event_store.apply(one.session, partial(_events_for, engine.state, one)) for one in batch)
            )
            batch, size = [], 0
    before = f" {len(conversations) - len(new):,} were there already." if len(new) < len(conversations) else ""
    return f"Imported {len(new):,} sessions with {sum(conversation.turns for conversation in new):,} turns.{before}"


def _events_for(state: State, conversation: Conversation) -> list[PendingEvent]:
    known = state.sessions.get(conversation.session)
    if known and ImportMark.of(known).fingerprint != conversation.fingerprint:
        raise OzError(
            f"The study already has another session named {conversation.session!r}, so nothing was imported. "
            'To keep both, give the new ones a prefix, such as prefix="b-".'
        )
    return [] if known else conversation.events
