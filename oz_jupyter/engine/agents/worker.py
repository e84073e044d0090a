"""Keeps one agent as the state says that it should be: starting, at work or gone."""

import asyncio
import logging
from abc import ABC, abstractmethod

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.agents import AgentFailed, AgentStarting, AgentStopped, AgentWaiting
from oz_jupyter.core.events.base import Body, PendingEvent
from oz_jupyter.core.rules.prompts import brief_for
from oz_jupyter.core.settings.backend import IN_TMUX
from oz_jupyter.core.settings.settings import AgentSlot
from oz_jupyter.engine.agent_queue import AgentQueue
from oz_jupyter.engine.agents.agent_instance import AgentInstance
from oz_jupyter.engine.agents.agent_spec import AgentSpec, spec_for
from oz_jupyter.engine.session_context import SessionContext
from oz_jupyter.engine.watchdog import UnwantedError, Watchdog

_log = logging.getLogger(__name__)


class Worker(ABC):
    """Starts, uses and ends the agent of one slot."""

    def __init__(self, context: SessionContext, slot: AgentSlot) -> None:
        self._context = context
        self._session = context.session
        self.slot = slot
        self._instance: AgentInstance | None = None
        self._epoch: int | None = None
        self._adopting = False
        self._resting = False
        self._watchdog = Watchdog()
        self._changed = asyncio.Event()
        self._unsubscribe = context.event_store.subscribe(context.session.id, self._wake)
        self._task = asyncio.create_task(self._run())
        self._wake()

    @property
    @abstractmethod
    def _needed(self) -> bool:
        """Whether there is work for it."""

    @abstractmethod
    async def _serve(self, instance: AgentInstance) -> None:
        """Do that work, and log what came of it."""

    @abstractmethod
    async def _give_up(self, reason: str) -> None:
        """Log that the work cannot be done."""

    async def _while_starting(self) -> None:
        """Runs beside the agent's start, and is cancelled with it."""
        return

    @property
    def outdated(self) -> bool:
        """Its agent is one that has to go, and has not yet."""
        return self._epoch is not None and self._epoch != self._session.pool.epoch

    def adopt(self) -> None:
        """Its agent has outlived the engine's last run, so start now, before anybody needs it."""
        self._adopting = True
        self._wake()

    def rouse(self) -> None:
        self._resting = False
        self._wake()

    def rest(self) -> None:
        """End the agent until there is work again, or a participant connects."""
        self._resting = True
        self._wake()

    async def close(self) -> None:
        self._wake()
        await asyncio.shield(self._task)

    def _wake(self) -> None:
        self._resting = self._resting and not self._needed
        self._changed.set()
        self._watchdog.check()

    @property
    def _spec(self) -> AgentSpec | None:
        return None if self._context.closing or self._resting else spec_for(self._context.upcoming, self.slot)

    @property
    def _due(self) -> bool:
        """What a block left undone is not for the agent of the next."""
        return self._needed and self._session.phase.chatting

    @property
    def _expected(self) -> bool:
        session = self._context.upcoming
        asked = self._context.present > 0 and session.settings.level != "manual" and brief_for(session, self.slot).warm
        asked = asked and (self._queue is None or self._queue.free)
        return self._adopting or (asked and session.pool.agents[self.slot].status != "failed")

    @property
    def _queue(self) -> AgentQueue | None:
        return self._context.queue if self._session.settings.at(self.slot).kind in IN_TMUX else None

    async def _run(self) -> None:
        session = self._session
        while self._instance or not (self._context.closing or session.status != "open"):
            await self._changed.wait()
            self._changed.clear()
            spec, instance = self._spec, self._instance
            if instance and (instance.gone or instance.spec != spec):
                await self._retire(instance)
            elif spec and not instance and (self._due or self._expected):
                await self._start(spec)
            elif instance and instance.unchecked and session.phase.chatting:
                if await instance.is_stale():
                    await self._retire(instance)
            # A message that is pasted while somebody types would mix with their keys.
            elif instance and self._due and not self._context.occupied(self.slot):
                await self._serve(instance)
            elif instance and instance.rollback and instance.rollback.owed:
                await self._roll_back(instance)
            elif instance and self._queue and self._queue.wanted and not self._needed:
                self._resting = True
            else:
                continue
            self._changed.set()
        self._unsubscribe()

    async def _start(self, spec: AgentSpec) -> None:
        if self._queue and not await self._wait_in(self._queue, spec):
            return
        backend, self._adopting, self._epoch = spec.backend, False, spec.epoch
        await self._note(
            AgentStarting(
                post=self.slot,
                backend=backend.name,
                rehearsal=backend.rehearsal,
                terminal=backend.kind in IN_TMUX,
                isolated=backend.runs_in.isolated,
            )
        )
        self._instance = instance = AgentInstance(self._context, spec, self._wake)
        beside = asyncio.create_task(self._while_starting())
        try:
            ready = await self._watchdog.run(lambda: self._spec == spec, instance.start())
        except UnwantedError:
            await self._retire(instance)
        except Exception as error:  # Whatever went wrong, the operator must hear of it.
            instance.gone = self._reason(error)
            if self._due and self._spec == spec:
                await self._give_up(instance.gone)
        else:
            await self._note(ready)
        finally:
            beside.cancel()

    async def _wait_in(self, queue: AgentQueue, spec: AgentSpec) -> bool:
        if not queue.free:
            await self._note(AgentWaiting(post=self.slot, reason="Queued: the class's agents are all busy."))
        try:
            await self._watchdog.run(lambda: self._spec == spec, queue.take(self, self._wake))
        except UnwantedError:
            queue.give_back(self)
            await self._note(AgentStopped(post=self.slot))
            return False
        return True

    async def _roll_back(self, instance: AgentInstance) -> None:
        try:
            deadline_s = self._session.settings.deadline_s
            await self._watchdog.run(lambda: self._spec == instance.spec, instance.settle(), lambda: deadline_s)
        except (OSError, UnwantedError) as error:  # It is still owed, so the next agent does it.
            instance.gone = f"The agent's workspace could not be put back after a draft. {error}"

    async def _interrupt(self, instance: AgentInstance) -> bool:
        assert instance.agent
        try:
            return await instance.agent.interrupt()
        except Exception as error:  # One that will not stop is replaced.
            instance.gone = self._reason(error)
            return False

    async def _retire(self, instance: AgentInstance) -> None:
        self._instance = None
        try:
            await instance.close()
        except Exception:  # A third party's agent, whose fault must not stop the session.
            _log.exception("A backend failed to close")
        self._epoch = None
        if self._context.queue:
            self._context.queue.give_back(self)
        if instance.gone is not None and instance.spec == self._spec:
            await self._note(AgentFailed(post=self.slot, reason=instance.gone))
        else:
            await self._note(AgentStopped(post=self.slot, idle=self._resting))

    async def _note(self, body: Body) -> None:
        await self._context.record(lambda: [PendingEvent(body)])

    def _reason(self, error: Exception) -> str:
        if isinstance(error, OzError):
            return self._context.redactor.text(str(error))
        _log.error("A backend failed unexpectedly", exc_info=error)
        reason = f"The backend failed unexpectedly ({type(error).__name__}: {error}). Try again, or answer by hand."
        return self._context.redactor.text(reason)
