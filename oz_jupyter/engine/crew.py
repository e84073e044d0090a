"""Everything that runs for one session, and its end when the session falls idle."""

import asyncio

from oz_jupyter.engine.stage import Stage
from oz_jupyter.engine.worker import Worker
from oz_jupyter.model.settings import POSTS


class Crew:
    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.workers = {post: Worker(stage, post) for post in POSTS}
        self._loop = asyncio.get_running_loop()
        self._alarm: asyncio.TimerHandle | None = None
        self._resting: asyncio.Task[None] | None = None
        self._unsubscribe = stage.ledger.subscribe(stage.session.id, self._stir)
        self._stir()

    def attend(self, participants: int) -> None:
        """Count participants in or out. The agent starts as one arrives, so that the first turn does not wait."""
        self.stage.present += participants
        if participants > 0 and not self.stage.closing:
            self.workers["backend"].rouse()
            self._stir()

    async def close(self) -> None:
        self.stage.closing = True
        self._unsubscribe()
        if self._alarm:
            self._alarm.cancel()
        await asyncio.gather(*(worker.close() for worker in self.workers.values()), self.stage.rest())

    def _stir(self) -> None:
        if self._alarm:
            self._alarm.cancel()
        self._alarm = self._loop.call_later(self.stage.session.settings.idle_s, self._rest)

    def _rest(self) -> None:
        session = self.stage.session
        if session.work or session.keyboard or session.pending or self.stage.calling:
            self._stir()
            return
        for worker in self.workers.values():
            worker.rest()
        self._resting = asyncio.create_task(self.stage.rest())
