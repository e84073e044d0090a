"""Everything that runs for one session, and its rest when the session falls idle."""

import asyncio
from collections.abc import Sequence

from oz_jupyter.core.settings.settings import AgentSlot
from oz_jupyter.engine.agents.drafter import Drafter
from oz_jupyter.engine.scheduler import Scheduler
from oz_jupyter.engine.service import Service
from oz_jupyter.engine.session_context import SessionContext


class SessionRuntime:
    """One session's workers, services and scheduler."""

    def __init__(self, context: SessionContext, services: Sequence[Service]) -> None:
        self.context = context
        self.scheduler = Scheduler(context)
        context.reschedule = self.scheduler.reschedule
        context.services += filter(None, [service.attach(context) for service in services])
        self.drafters: dict[AgentSlot, Drafter] = {}
        self.workers = [worker for service in services for worker in service.workers(context)]
        self._idle_alarm: asyncio.TimerHandle | None = None
        self._resting: asyncio.Future[list[None]] | None = None
        self._page = context.session.phase.entry
        self._unsubscribe = context.event_store.subscribe(context.session.id, self._notice)
        self._notice()

    def attend(self, participants: int) -> None:
        """Count the participant's panels in or out. Agents start as one arrives, ahead of the first turn."""
        context = self.context
        context.present += participants
        if participants > 0 and not context.closing:
            self._rouse()
            self._notice()
        for service in context.services:
            service.attend(arrived=participants > 0)
            service.notice()
        self.scheduler.reschedule()

    async def ready(self) -> None:
        """Return once the session can take a message."""
        for service in self.context.services:
            await service.ready()

    async def close(self) -> None:
        """End every agent and service."""
        self.context.closing = True
        self._unsubscribe()
        if self._idle_alarm:
            self._idle_alarm.cancel()
        self.scheduler.reschedule()
        await self.ready()
        await asyncio.gather(
            *(worker.close() for worker in self.workers), *(service.close() for service in self.context.services)
        )

    async def outlive_older_agents(self) -> None:
        """Return once every agent from before the session's present epoch has gone."""
        while any(worker.outdated for worker in self.workers):
            await asyncio.sleep(0.02)

    def _rouse(self) -> None:
        for worker in self.workers:
            worker.rouse()

    def _notice(self) -> None:
        context = self.context
        if self._page != (page := context.session.phase.entry):  # Whoever turns a page is back.
            self._page = page
            self._rouse()
        staffed = {worker.slot for worker in self.workers}
        for slot, backend in context.upcoming.settings.slots.items():
            if slot not in staffed and backend.kind not in ("human", "check"):
                self.drafters[slot] = Drafter(context, slot)
                self.workers.append(self.drafters[slot])
        for service in context.services:
            service.notice()
        self.scheduler.reschedule()
        if self._idle_alarm:
            self._idle_alarm.cancel()
        self._idle_alarm = asyncio.get_running_loop().call_later(context.session.settings.idle_s, self._rest)

    def _rest(self) -> None:
        context, session = self.context, self.context.session
        if session.work or session.requests.pending or context.busy or any(map(context.occupied, session.pool.agents)):
            self._notice()
            return
        for worker in self.workers:
            worker.rest()
        self._resting = asyncio.gather(*(service.rest() for service in context.services))
