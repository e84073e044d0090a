"""Runs one call at a time for as long as it is wanted and within its time, both of which can change meanwhile."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import TypeVar

T = TypeVar("T")


class UnwantedError(Exception):
    """The state moved on while the agent was busy."""


class Watch:
    def __init__(self) -> None:
        self.check: Callable[[], None] = lambda: None
        """To call after each change of state."""

    async def run(
        self, wanted: Callable[[], bool], call: Coroutine[None, None, T], limit: Callable[[], float] | None = None
    ) -> T:
        """The call's result; but it is cancelled once it is no longer wanted, or has taken `limit()` seconds."""
        loop, task = asyncio.get_running_loop(), asyncio.create_task(call)
        started = loop.time()
        alarm: asyncio.TimerHandle | None = None

        def cancel() -> None:
            if not task.cancelling():
                task.cancel()

        def check() -> None:
            nonlocal alarm
            if alarm:
                alarm.cancel()
            if not wanted():
                cancel()
            elif limit:
                alarm = loop.call_at(started + limit(), cancel)

        self.check = check
        check()
        await asyncio.wait([task])
        self.check = lambda: None
        if alarm:
            alarm.cancel()
        if task.cancelled():
            raise UnwantedError
        return task.result()
