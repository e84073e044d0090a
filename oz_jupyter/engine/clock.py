"""Wakes a session when `model/schedule.py` says that something is due."""

import asyncio
from datetime import UTC, datetime

from oz_jupyter.engine.stage import Stage
from oz_jupyter.model.events import Fact
from oz_jupyter.model.schedule import next_due


class Clock:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._alarm: asyncio.TimerHandle | None = None

    def wind(self) -> None:
        """After each change, of the state or of who is watching."""
        stage = self._stage
        if self._alarm:
            self._alarm.cancel()
        if not stage.closing and (due := next_due(stage.session, watched=stage.watched())):
            self._alarm = asyncio.get_running_loop().call_later(
                (due[0] - datetime.now(UTC)).total_seconds(), self._ring
            )

    def _ring(self) -> None:
        stage = self._stage

        def rule() -> list[Fact]:
            due = next_due(stage.session, watched=stage.watched())
            return due[1]() if due and due[0] <= datetime.now(UTC) else []

        stage.ledger.record(stage.session.id, rule).add_done_callback(lambda _: self.wind())
