"""The owner's requests that take a while: an import, a rerun, and hidden tests that are still owed."""

import asyncio
import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path

from oz_jupyter.analysis.importers.conversation import Conversation, Names
from oz_jupyter.analysis.importers.formats import read_conversations
from oz_jupyter.engine.engine import Engine
from oz_jupyter.model.errors import OzError
from oz_jupyter.model.events import Fact
from oz_jupyter.model.state.study import State
from oz_jupyter.server.protocol import Ack, Grade, Import, Refused, RunAgain

Slow = Grade | Import | RunAgain
_EVENTS_AT_ONCE = 500
"""Live sessions get their turn between two commits of an import."""
_log = logging.getLogger(__name__)


async def carry_out(engine: Engine, request: Slow, imported: Callable[[], None]) -> Ack | Refused:
    try:
        if isinstance(request, Import):
            text = await _import(engine, request)
            imported()
            return Ack(id=request.id, text=text)
        if isinstance(request, Grade):
            await engine.read_design()
            await engine.grader.catch_up()
            await engine.drill_checker.catch_up()
        else:
            await engine.rerun(request.session, request.run, request.turns, request.settings)
    except OzError as error:
        return Refused(id=request.id, message=str(error))
    except Exception:  # Our own fault, or a third party's backend's. The client must stop waiting.
        _log.exception("A request failed")
        return Refused(id=request.id, message="Oz failed on this request. The server's log has the details.")
    return Ack(id=request.id)


async def _import(engine: Engine, request: Import) -> str:
    """The whole file is checked first. Each session is one commit, so a cut import can be redone."""
    path, names = Path(request.path), Names(engine.state)
    conversations = await asyncio.to_thread(read_conversations, path, request.format, request.options, names)
    known = {each.fingerprint for each in engine.state.sessions.values()}
    new = [each for each in conversations if each.fingerprint not in known]
    for each in new:
        _facts(engine.state, each)
    batch, size = [], 0
    for each in new:
        batch.append(each)
        size += len(each.facts)
        if size >= _EVENTS_AT_ONCE or each is new[-1]:
            await asyncio.gather(
                *(engine.ledger.apply(one.session, partial(_facts, engine.state, one)) for one in batch)
            )
            batch, size = [], 0
    before = f" {len(conversations) - len(new):,} were there already." if len(new) < len(conversations) else ""
    return f"Imported {len(new):,} sessions with {sum(each.turns for each in new):,} turns.{before}"


def _facts(state: State, conversation: Conversation) -> list[Fact]:
    known = state.sessions.get(conversation.session)
    if known and known.fingerprint != conversation.fingerprint:
        raise OzError(
            f"The study already has another session named {conversation.session!r}, so nothing was imported. "
            'To keep both, give the new ones a prefix, such as prefix="b-".'
        )
    return [] if known else conversation.facts
