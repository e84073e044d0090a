"""Runs one call at a time for as long as it is wanted and within its time, both of which can change meanwhile."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Generic, TypeVar

T = TypeVar("T")


class UnwantedError(Exception):
    """The state moved on while the agent was busy."""


class Watchdog:
    """Cancels a call that is no longer wanted or has run out of time."""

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


class Backlog(Watchdog, Generic[T]):
    """Does the jobs that the state says are owed, one at a time."""

    def __init__(self, next_job: Callable[[], T | None], do: Callable[[T], Awaitable[None]]) -> None:
        super().__init__()
        self._next_job = next_job
        self._do = do
        self._task: asyncio.Task[None] | None = None

    def notice(self) -> None:
        """Start on any job that is owed, and cancel one that is no longer wanted. Call it after each change."""
        self.check()
        if (self._task is None or self._task.done()) and self._next_job() is not None:
            self._task = asyncio.create_task(self._work())

    async def finish(self) -> None:
        """Return once no job is owed."""
        self.notice()
        if self._task:
            await asyncio.shield(self._task)

    async def _work(self) -> None:
        while (job := self._next_job()) is not None:
            with suppress(UnwantedError):
                await self._do(job)
