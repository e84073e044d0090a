"""Turns what an agent reports into events and flicker."""

import asyncio
from typing import assert_never

from oz_jupyter.backends.contract import Attached, Data, ProductCall, Text, ToolEnd, ToolStart, Unseen
from oz_jupyter.core.events.agents import ToolCalled, ToolFinished
from oz_jupyter.core.events.base import Body, PendingEvent
from oz_jupyter.core.events.drafts import AttachmentsUnseen
from oz_jupyter.core.parts import CallPart, DataPart
from oz_jupyter.core.rules import delivery
from oz_jupyter.core.rules.holds import may_stream
from oz_jupyter.core.state.agents import Work
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.storable import well_formed
from oz_jupyter.engine.agents.asking import Shown, Tokens
from oz_jupyter.engine.event_store import EventStore
from oz_jupyter.engine.redaction import Redactor

# Pieces are gathered for this long, so that a fast model does not cost a commit for each token, nor an instant one any.
_COALESCE_S = 0.05
# A product is compared with itself on the bare model, so its pieces go at once, and are gathered only between commits.
_SHORT_GAP_S = 0.005


def tool_event(
    progress: ToolStart | ToolEnd, work: Work | None, redactor: Redactor, *, own: bool = True
) -> PendingEvent:
    """Return the event for a tool call's start or end. `own` is whether the tool is the agent's own."""
    attempt = work.attempt.number if work else None
    body: Body
    match progress:
        case ToolStart(call, name, arguments):
            stored = redactor.json(arguments)
            body = ToolCalled(
                attempt=attempt, call=well_formed(call), name=well_formed(name), application=not own, input=stored
            )
        case ToolEnd(call, outcome, output):
            body = ToolFinished(attempt=attempt, call=well_formed(call), outcome=outcome, output=redactor.text(output))
        case _:
            assert_never(progress)
    return PendingEvent(body, work.turn.number if work else None, "backend")


class Reporter:
    """For one attempt."""

    def __init__(self, event_store: EventStore, session: SessionState, work: Work, *, at_once: bool = False) -> None:
        self.work = work
        self._at_once = at_once
        self._event_store = event_store
        self._session = session
        self._redactor = Redactor(session)
        self._text = ""
        self._owed = False
        self._showing: asyncio.Task[None] | None = None

    @property
    def text(self) -> str:
        return self._redactor.unfinished(self._text)

    def spend(self, tokens: Tokens) -> None:
        work = self.work
        events = [PendingEvent(tokens.model_copy(update={"attempt": work.attempt.number}), work.turn.number, "backend")]
        self._event_store.record(self._session.id, lambda: events)

    def report(self, progress: Shown) -> None:
        if isinstance(progress, Text):
            self._text += progress.delta
            self.show()
        elif isinstance(progress, Data):
            part = DataPart(data=self._redactor.json(progress.value))
            self._event_store.record(self._session.id, lambda: delivery.extend(self._session, self.work, part))
        elif isinstance(progress, ProductCall):
            given = {"name": well_formed(progress.name), "input": self._redactor.json(progress.input)}
            call = CallPart.model_validate(given)
            self._event_store.record(self._session.id, lambda: delivery.extend(self._session, self.work, call))
        elif isinstance(progress, Attached):
            file = progress.file
            self._event_store.record(self._session.id, lambda: delivery.extend(self._session, self.work, file))
        elif isinstance(progress, Unseen):
            unseen = AttachmentsUnseen(
                attempt=self.work.attempt.number, files=tuple(file.sha256 for file in progress.files)
            )
            told = [PendingEvent(unseen, self.work.turn.number, "backend")] if unseen.files else []
            self._event_store.record(self._session.id, lambda: told)
        else:
            events = [tool_event(progress, self.work, self._redactor)]
            self._event_store.record(self._session.id, lambda: events)

    def show(self) -> None:
        """Offer the text so far to the operator, and to delivery."""
        self._owed = True
        if self._showing is None or self._showing.done():
            self._showing = asyncio.create_task(self._show())

    def close(self) -> None:
        if self._showing:
            self._showing.cancel()

    async def _show(self) -> None:
        session, short_gap_s = self._session, 0.0
        while self._owed and session.doing(self.work):
            streaming = self._at_once and may_stream(session, self.work.turn)
            await asyncio.sleep(short_gap_s if streaming else _COALESCE_S)
            self._owed, short_gap_s = False, _SHORT_GAP_S
            if not streaming:  # Otherwise the commit publishes it.
                self._event_store.publish(session.id)
            await asyncio.shield(
                self._event_store.record(session.id, lambda: delivery.stream(session, self.work, self.text))
            )
