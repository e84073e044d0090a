"""Runs a fault's check on the reply, to learn whether a planted bug really fails."""

import re

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.engine.service import Service
from oz_jupyter.engine.session_context import SessionContext
from oz_jupyter.engine.session_service import SessionService
from oz_jupyter.engine.watchdog import Backlog
from oz_jupyter.features.checks.service import run_check
from oz_jupyter.features.faults.feature import FaultTested, Untested, fault_of

_NO_MODULE = re.compile(r"(?m)^.*No module named.*")


class FaultsService(Service):
    """Keeps a session running while a check of its faults is owed."""

    def needs_runtime(self, session: SessionState) -> bool:
        return bool(Untested.of(session).turns)

    def attach(self, context: SessionContext) -> SessionService:
        return FaultTester(context)


class FaultTester(SessionService):
    """Runs one session's checks, one at a time."""

    def __init__(self, context: SessionContext) -> None:
        self._context = context
        self._untested = Untested.of(context.session)
        self._backlog = Backlog(lambda: None if context.closing else next(iter(self._untested.turns), None), self._test)

    def notice(self) -> None:
        self._backlog.notice()

    async def close(self) -> None:
        await self._backlog.finish()

    async def _test(self, turn: TurnState) -> None:
        context, fault = self._context, fault_of(turn)
        assert fault and fault.check
        reply = context.session.turns[turn.reply.merged_into or turn.number].reply.shown
        try:
            # A session that has just ended still gets its answer, which takes seconds at most.
            passed, output = await self._backlog.run(
                lambda: turn in self._untested.turns, run_check(context, fault.check, reply)
            )
        except (OzError, OSError) as error:
            passed, output = None, f"The check could not be run: {error}"
        if passed is False and _NO_MODULE.search(output):  # The code never got as far as its bug.
            passed = None
        tested = FaultTested(fails=None if passed is None else not passed, output=output)
        await context.record(lambda: [PendingEvent(tested, turn.number)])
