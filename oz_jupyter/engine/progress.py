"""Turns what an agent reports into events and flicker."""

import asyncio
from typing import assert_never

from oz_jupyter.backends.contract import Data, Text, ToolEnd, ToolStart
from oz_jupyter.engine.asking import Shown, Tokens
from oz_jupyter.engine.ledger import Ledger
from oz_jupyter.engine.scrub import Scrubber
from oz_jupyter.model.events import Body, Fact, ToolCalled, ToolFinished
from oz_jupyter.model.parts import DataPart
from oz_jupyter.model.rules import delivery
from oz_jupyter.model.state.session import SessionState, Work
from oz_jupyter.model.storable import well_formed

# Pieces are gathered for this long, so that a fast model does not cost a commit for each token, nor an instant one any.
_COALESCE_S = 0.05


def as_fact(progress: ToolStart | ToolEnd, work: Work | None, scrub: Scrubber, *, own: bool = True) -> Fact:
    """`own` is whether a tool is the agent's, and not the application's."""
    attempt = work.attempt.number if work else None
    body: Body
    match progress:
        case ToolStart(call, name, arguments):
            stored = scrub.json(arguments)
            body = ToolCalled(
                attempt=attempt, call=well_formed(call), name=well_formed(name), application=not own, input=stored
            )
        case ToolEnd(call, outcome, output):
            body = ToolFinished(attempt=attempt, call=well_formed(call), outcome=outcome, output=scrub.text(output))
        case _:
            assert_never(progress)
    return Fact(body, work.turn.number if work else None, "backend")


class Reporter:
    """For one attempt."""

    def __init__(self, ledger: Ledger, session: SessionState, work: Work) -> None:
        self.work = work
        self._ledger = ledger
        self._session = session
        self._scrub = Scrubber(session)
        self._text = ""
        self._owed = False
        self._showing: asyncio.Task[None] | None = None

    @property
    def text(self) -> str:
        return self._scrub.unfinished(self._text)

    def spend(self, tokens: Tokens) -> None:
        work = self.work
        facts = [Fact(tokens.model_copy(update={"attempt": work.attempt.number}), work.turn.number, "backend")]
        self._ledger.record(self._session.id, lambda: facts)

    def report(self, progress: Shown) -> None:
        if isinstance(progress, Text):
            self._text += progress.delta
            self.show()
        elif isinstance(progress, Data):
            part = DataPart(data=self._scrub.json(progress.value))
            self._ledger.record(self._session.id, lambda: delivery.extend(self._session, self.work, part))
        else:
            facts = [as_fact(progress, self.work, self._scrub)]
            self._ledger.record(self._session.id, lambda: facts)

    def show(self) -> None:
        """Offer the text so far to the operator, and to delivery."""
        self._owed = True
        if self._showing is None or self._showing.done():
            self._showing = asyncio.create_task(self._show())

    def close(self) -> None:
        if self._showing:
            self._showing.cancel()

    async def _show(self) -> None:
        session = self._session
        while self._owed and session.doing(self.work):
            await asyncio.sleep(_COALESCE_S)
            self._owed = False
            self._ledger.publish(session.id)
            await asyncio.shield(
                self._ledger.record(session.id, lambda: delivery.stream(session, self.work, self.text))
            )
