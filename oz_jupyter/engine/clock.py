"""Wakes a session when `model/rules/schedule.py` or `model/rules/conducting.py` says that something is due."""

import asyncio
from datetime import datetime

from oz_jupyter.engine.wings import Wings
from oz_jupyter.model.events import Fact
from oz_jupyter.model.rules import conducting
from oz_jupyter.model.rules.schedule import Due, next_due


class Clock:
    def __init__(self, wings: Wings) -> None:
        self._wings = wings
        self._alarm: asyncio.TimerHandle | None = None
        self._alone_since: datetime | None = None
        self._absent_since: datetime | None = None

    @property
    def set(self) -> bool:
        return self._alarm is not None

    def wind(self) -> None:
        """After each change, of the state or of who is watching."""
        wings = self._wings
        attended = any(seat.role != "observer" for seat in wings.watchers())  # An observer cannot send a held draft.
        self._alone_since = None if attended else self._alone_since or wings.ledger.now()
        self._absent_since = None if wings.present else self._absent_since or wings.ledger.now()
        if self._alarm:
            self._alarm.cancel()
        self._alarm = None
        if not wings.closing and (due := self._next()):
            self._alarm = asyncio.get_running_loop().call_later(
                (due[0] - wings.ledger.now()).total_seconds(), self._ring
            )

    def _next(self) -> Due | None:
        session = self._wings.session
        of_steps = conducting.due(session, watched=bool(self._wings.watchers()), absent_since=self._absent_since)
        return min(
            filter(None, [next_due(session, self._alone_since), *of_steps]), key=lambda due: due[0], default=None
        )

    def _ring(self) -> None:
        wings = self._wings

        def rule() -> list[Fact]:
            due = self._next()
            return due[1]() if due and due[0] <= wings.ledger.now() else []

        wings.ledger.record(wings.session.id, rule).add_done_callback(lambda _: self.wind())
