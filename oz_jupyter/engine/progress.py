"""Turns what an agent reports during one attempt into events and flicker."""

import asyncio
import json
from typing import assert_never

from pydantic import JsonValue

from oz_jupyter.backends.contract import Progress, Text, ToolEnd, ToolStart, Usage
from oz_jupyter.engine.ledger import Ledger
from oz_jupyter.model import delivery
from oz_jupyter.model.events import Body, Fact, TokensUsed, ToolCalled, ToolFinished
from oz_jupyter.model.state import SessionState, Work

# Pieces are gathered for this long, so that a fast model does not cost a commit for each token, nor an instant one any.
_COALESCE_S = 0.05


def whole(text: str) -> str:
    """Text that can be stored: a JavaScript harness can report half of a surrogate pair."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


class Reporter:
    def __init__(self, ledger: Ledger, session: SessionState, work: Work) -> None:
        self.work = work
        self._ledger = ledger
        self._session = session
        self._text = ""
        self._owed = False
        self._showing: asyncio.Task[None] | None = None

    @property
    def text(self) -> str:
        return whole(self._text)

    def report(self, progress: Progress) -> None:
        attempt = self.work.attempt.number
        match progress:
            case Text(delta):
                self._text += delta
                self.show()
            case ToolStart(call, name, arguments):
                stored: JsonValue = json.loads(whole(json.dumps(arguments, ensure_ascii=False)))
                self._log(ToolCalled(attempt=attempt, call=whole(call), name=whole(name), input=stored))
            case ToolEnd(call, outcome, output):
                self._log(ToolFinished(attempt=attempt, call=whole(call), outcome=outcome, output=whole(output)))
            case Usage(read, written, model):
                self._log(TokensUsed(attempt=attempt, input_tokens=read, output_tokens=written, model=model))
            case _:
                assert_never(progress)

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
        while self._owed and session.work is self.work:
            await asyncio.sleep(_COALESCE_S)
            self._owed = False
            self._ledger.publish(session.id)
            await asyncio.shield(
                self._ledger.record(session.id, lambda: delivery.stream(session, self.work, self.text))
            )

    def _log(self, body: Body) -> None:
        facts = [Fact(body, self.work.turn.number, "backend")]
        self._ledger.record(self._session.id, lambda: facts)
