"""Answers a Python client's wait once it is over, so that the client does no work while a turn is under way."""

import asyncio

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.record import Record
from oz_jupyter.core.rules.waiting import oldest_message, outcome
from oz_jupyter.core.state.study import State
from oz_jupyter.engine.event_store import EventStore
from oz_jupyter.server.handlers.base import Handler
from oz_jupyter.server.protocol import Ack, AwaitEvents, AwaitMessage, AwaitTurn, Refused


class WaitHandler(Handler):
    """Serves `wait_reply` and its like."""

    requests = (AwaitTurn, AwaitMessage, AwaitEvents)

    async def handle(self, request: AwaitTurn | AwaitMessage | AwaitEvents) -> list[Record]:
        self.connection.answer_later(request, _wait_out(self.engine.event_store, request))
        return []


async def _wait_out(event_store: EventStore, wait: AwaitTurn | AwaitMessage | AwaitEvents) -> Ack | Refused:
    """A bare `Ack` if the time runs out."""
    loop = asyncio.get_running_loop()
    answer: asyncio.Future[Ack | Refused] = loop.create_future()

    def look(fallback: Ack | None = None) -> None:
        if not answer.done() and (found := _answer(event_store.state, wait) or fallback):
            answer.set_result(found)

    unsubscribe = event_store.subscribe(None if isinstance(wait, AwaitEvents) else wait.session, look)
    alarm = loop.call_later(wait.seconds, look, Ack(id=wait.id))
    try:
        look()
        return await answer
    finally:
        alarm.cancel()
        unsubscribe()


def _answer(state: State, wait: AwaitTurn | AwaitMessage | AwaitEvents) -> Ack | Refused | None:
    if isinstance(wait, AwaitEvents):
        return Ack(id=wait.id) if state.position > wait.after else None
    session = state.sessions.get(wait.session)
    if isinstance(wait, AwaitMessage):
        asked = oldest_message(session) if session else None
        return Ack(id=wait.id, turn=asked) if asked or not session or session.status != "open" else None
    if session is None or wait.turn not in session.turns:
        return Refused(id=wait.id, message="That turn is no longer in the study. Open the study again.")
    try:
        found = outcome(session, session.turns[wait.turn], wait.awaited)
    except OzError as error:
        return Refused(id=wait.id, message=str(error))
    return Ack(id=wait.id, text=found.text, attempt=found.attempt, permission=found.permission) if found else None
