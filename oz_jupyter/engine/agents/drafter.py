"""Keeps an agent on the turn that the state says it should be drafting."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import datetime
from functools import partial

from oz_jupyter.backends.contract import AgentGoneError, DraftInterruptedError
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.drafts import Failure
from oz_jupyter.core.parts import worded
from oz_jupyter.core.rules.drafts import draft_failed, draft_finished
from oz_jupyter.core.rules.levels import level_of
from oz_jupyter.core.rules.prompts import prompt_for
from oz_jupyter.core.rules.timers import stopwatch_of
from oz_jupyter.core.settings.levels import Level
from oz_jupyter.core.state.agents import Work
from oz_jupyter.engine.agents.agent_instance import AgentInstance
from oz_jupyter.engine.agents.asking import ask
from oz_jupyter.engine.agents.reporter import Reporter
from oz_jupyter.engine.agents.thought_memory import ThoughtMemory
from oz_jupyter.engine.agents.worker import Worker
from oz_jupyter.engine.watchdog import UnwantedError


class Drafter(Worker):
    """The worker of a slot that drafts turns."""

    reporter: Reporter | None = None
    _level: Level | None = None

    @property
    def _work(self) -> Work | None:
        return self._session.pool.works.get(self.slot)

    @property
    def _needed(self) -> bool:
        # Just after a switch of backend, the attempt is the old one's, and is about to be cancelled.
        return (work := self._work) is not None and work.attempt.definition == self._session.settings.at(self.slot)

    def _wake(self) -> None:
        super()._wake()
        if self._work and self._level != (level := level_of(self._session, self._work.turn)):
            self._level = level
            if self.reporter:
                self.reporter.show()

    async def _give_up(self, reason: str) -> None:
        if work := self._work:
            await self._fail(work, reason, "", "error")

    async def _while_starting(self) -> None:
        """An agent that waits for a download or a person goes on waiting, but no turn waits past its deadline."""
        loop, session = asyncio.get_running_loop(), self._session
        work, since = None, 0.0
        while True:
            if work is not self._work:
                work, since = self._work, loop.time()
            agent, deadline = session.pool.agents[self.slot], session.settings.deadline_s
            if work and agent.status == "waiting" and loop.time() - since >= deadline:
                await self._fail(work, f"{_late(deadline)}\n{agent.reason}", "", "deadline")
            await asyncio.sleep(0.25)

    async def _serve(self, instance: AgentInstance) -> None:
        session, agent, spec, work = self._session, instance.agent, instance.spec, self._work
        assert agent and work

        def wanted() -> bool:
            return session.doing(work) and not self._context.closing

        if self._context.busy:
            with suppress(UnwantedError):
                await self._watchdog.run(wanted, self._context.settle())
            if not wanted():
                return
        if not await self._prepare(instance, work, wanted):
            return
        await self._context.note_files(spec.backend.file)  # A script is read for each draft.
        prompt, told = prompt_for(session, work, instance.memory)
        for service in self._context.services:
            prompt = await service.amend_prompt(agent, work, prompt)
        self.reporter = reporter = Reporter(
            self._context.event_store, session, work, at_once=prompt.request is not None
        )
        instance.work, remembered, cut_short = work, True, False
        began = self._context.event_store.now()
        try:
            memory = ThoughtMemory(self._context.home, session.id, spec.backend, agent)
            call = partial(ask, agent, spec.backend, spec.persona, prompt, reporter.spend, reporter.report, memory)
            draft = await self._watchdog.run(
                wanted, self._with_work(instance, call, work), lambda: self._deadline_s(work, began)
            )
            text = self._context.redactor.text(draft)
        except UnwantedError:
            written, cut_short = reporter.text, True
            if wanted():
                await self._fail(work, _late(session.settings.deadline_s), written, "deadline")
        except Exception as error:  # Whatever went wrong, the operator must get the turn.
            written, reason = reporter.text, self._reason(error)
            if isinstance(error, AgentGoneError) or not isinstance(error, OzError):
                instance.gone, remembered = reason, False
            stopped = isinstance(error, DraftInterruptedError)
            remembered = remembered and (bool(written) or not stopped)
            await self._fail(work, reason, written, "interrupted" if stopped else "error")
        else:
            reporter.close()
            try:
                await self._context.record(lambda: draft_finished(session, work, text))
            except Exception as error:  # Or the draft would still be due, and be asked for again without end.
                await self._fail(work, self._reason(error), text, "error")
            written = text if work.attempt.draft is None else worded(work.attempt.draft)
        reporter.close()
        self.reporter = None
        if cut_short:
            remembered = spec == self._spec and await self._interrupt(instance)
        instance.work = None
        if remembered:
            instance.remember(work.turn.number, written, told)

    async def _prepare(self, instance: AgentInstance, work: Work, wanted: Callable[[], bool]) -> bool:
        """Get the agent's files ready, and return whether the draft can go ahead."""
        deadline_s = self._session.settings.deadline_s
        try:
            await self._watchdog.run(wanted, instance.prepare(work), lambda: deadline_s)
        except UnwantedError:
            if wanted():
                await self._fail(work, _late(deadline_s), "", "deadline")
        except Exception as error:  # Whatever went wrong, the operator must get the turn.
            instance.gone = self._reason(_about_files(error))
            await self._fail(work, instance.gone, "", "error")
        return wanted()

    async def _with_work(self, instance: AgentInstance, call: Callable[[], Awaitable[str]], work: Work) -> str:
        """Return the agent's text, once whatever else it has done is part of the draft."""
        text = await call()
        try:
            await instance.collect(work)
        except OSError as error:
            raise _about_files(error) from None
        return text

    def _deadline_s(self, work: Work, began: datetime) -> float:
        """Return how long a draft may take. Time for which its stopwatch is paused does not count."""
        session, event_store = self._session, self._context.event_store
        seconds = session.settings.deadline_s + work.attempt.excused_s
        stopwatch, now = stopwatch_of(event_store.state, session), event_store.now()
        if any(pending.referred for pending in session.requests.pending.values()):
            return math.inf  # The participant has all of `wait_s`, however long the work has taken.
        if stopwatch is None:
            return seconds
        if stopwatch.paused_at and session.requests.pending:
            return math.inf
        return seconds + (now - began).total_seconds() - stopwatch.seconds(began, now)

    async def _fail(self, work: Work, reason: str, text: str, cause: Failure) -> None:
        await self._context.record(lambda: draft_failed(self._session, work, reason, text, cause))


def _about_files(error: Exception) -> Exception:
    if not isinstance(error, OSError):
        return error
    return AgentGoneError(f"The agent's workspace could not be used: {error}. Try again, or answer by hand.")


def _late(deadline_s: float) -> str:
    return f"No draft came within {deadline_s:g} s (deadline_s). Try again, or answer by hand."
