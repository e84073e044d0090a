"""Keeps one agent doing what the state says that it should: starting, drafting, stopping or gone."""

import asyncio
import logging

from oz_jupyter.backends.contract import AgentGoneError, DraftInterruptedError
from oz_jupyter.engine.casting import Part, part_for
from oz_jupyter.engine.progress import Reporter
from oz_jupyter.engine.running import Running
from oz_jupyter.engine.stage import Stage
from oz_jupyter.engine.watch import UnwantedError, Watch
from oz_jupyter.model import drafting
from oz_jupyter.model.backend import IN_TMUX
from oz_jupyter.model.errors import OzError
from oz_jupyter.model.events import AgentFailed, AgentStarting, AgentStopped, Body, Fact, Failure
from oz_jupyter.model.handover import prompt_for
from oz_jupyter.model.settings import Post
from oz_jupyter.model.state import Work

_log = logging.getLogger(__name__)


class Worker:
    def __init__(self, stage: Stage, post: Post) -> None:
        self.reporter: Reporter | None = None
        self._stage = stage
        self._session = stage.session
        self._post = post
        self._running: Running | None = None
        self._adopting = False
        self._resting = False
        self._level = stage.session.settings.level
        self._watch = Watch()
        self._changed = asyncio.Event()
        self._unsubscribe = stage.ledger.subscribe(stage.session.id, self._wake)
        self._task = asyncio.create_task(self._run())
        self._wake()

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
        self._resting = self._resting and not self._work
        self._changed.set()
        self._watch.check()
        if self._level != self._session.settings.level:
            self._level = self._session.settings.level
            if self.reporter:
                self.reporter.show()

    @property
    def _part(self) -> Part | None:
        return None if self._stage.closing or self._resting else part_for(self._session, self._post)

    @property
    def _work(self) -> Work | None:
        work = self._session.work
        return work if work and work.attempt.post == self._post else None

    @property
    def _expected(self) -> bool:
        session = self._session
        asked = self._post == "backend" and self._stage.present > 0 and session.settings.level != "manual"
        return self._adopting or (asked and session.agents[self._post].status != "failed")

    async def _run(self) -> None:
        session = self._session
        while self._running or not (self._stage.closing or session.status != "open"):
            await self._changed.wait()
            self._changed.clear()
            part, running, work = self._part, self._running, self._work
            if running and (running.gone or running.part != part):
                await self._retire(running)
            elif part and not running and (work or self._expected):
                await self._start(part)
            # A message that is pasted while somebody types would mix with their keys.
            elif (
                running and work and work.attempt.definition == running.part.backend and session.keyboard != self._post
            ):
                await self._draft(running, work)
            else:
                continue
            self._changed.set()
        self._unsubscribe()

    async def _start(self, part: Part) -> None:
        backend, self._adopting = part.backend, False
        await self._note(
            AgentStarting(
                post=self._post,
                backend=backend.name,
                rehearsal=backend.rehearsal,
                terminal=backend.kind in IN_TMUX,
                isolated=backend.runs_in.isolated,
            )
        )
        self._running = running = Running(self._stage, part, self._wake)
        passing_on = asyncio.create_task(self._pass_on_overdue())
        try:
            ready = await self._watch.run(lambda: self._part == part, running.start())
        except UnwantedError:
            await self._retire(running)
        except Exception as error:  # Whatever went wrong, the operator must get the turn.
            running.gone = reason = self._reason(error)
            if (work := self._work) and work.attempt.definition == backend:
                await self._stage.record(lambda: drafting.failed(self._session, work, reason))
        else:
            await self._note(ready)
        finally:
            passing_on.cancel()

    async def _pass_on_overdue(self) -> None:
        """An agent that waits for a download or a person goes on waiting, but no turn waits past its deadline."""
        loop, session = asyncio.get_running_loop(), self._session
        work, since = None, 0.0
        while True:
            if work is not self._work:
                work, since = self._work, loop.time()
            agent, deadline = session.agents[self._post], session.settings.deadline_s
            if work and agent.status == "waiting" and loop.time() - since >= deadline:
                await self._fail(work, f"{_late(deadline)}\n{agent.reason}", "", "deadline")
            await asyncio.sleep(0.25)

    async def _draft(self, running: Running, work: Work) -> None:
        def wanted() -> bool:
            return session.work is work and not self._stage.closing

        session, agent = self._session, running.agent
        assert agent
        prompt, told = prompt_for(session, work.turn, running.memory)
        self.reporter = reporter = Reporter(self._stage.ledger, session, work)
        running.work, remembered, cut_short = work, True, False
        try:
            call = agent.draft(prompt, reporter.report)
            draft = await self._watch.run(wanted, call, lambda: session.settings.deadline_s + work.attempt.excused_s)
            written = self._stage.scrub.text(draft)
        except UnwantedError:
            written, cut_short = reporter.text, True
            if wanted():
                await self._fail(work, _late(session.settings.deadline_s), written, "deadline")
        except Exception as error:  # As above.
            written, reason = reporter.text, self._reason(error)
            if isinstance(error, AgentGoneError) or not isinstance(error, OzError):
                running.gone, remembered = reason, False
            stopped = isinstance(error, DraftInterruptedError)
            remembered = remembered and (bool(written) or not stopped)
            await self._fail(work, reason, written, "interrupted" if stopped else "error")
        else:
            reporter.close()
            await self._stage.record(lambda: drafting.finished(session, work, written))
        reporter.close()
        self.reporter = None
        if cut_short:
            remembered = running.part == self._part and await self._interrupt(running)
        running.work = None
        if remembered:
            running.remember(work.turn.number, written, told)

    async def _interrupt(self, running: Running) -> bool:
        assert running.agent
        try:
            return await running.agent.interrupt()
        except Exception as error:  # One that will not stop is replaced.
            running.gone = self._reason(error)
            return False

    async def _retire(self, running: Running) -> None:
        self._running = None
        try:
            await running.close()
        except Exception:  # A third party's agent, whose fault must not stop the session.
            _log.exception("A backend failed to close")
        if running.gone is not None and running.part == self._part:
            await self._note(AgentFailed(post=self._post, reason=running.gone))
        else:
            await self._note(AgentStopped(post=self._post, idle=self._resting))

    async def _fail(self, work: Work, reason: str, text: str, cause: Failure) -> None:
        await self._stage.record(lambda: drafting.failed(self._session, work, reason, text, cause))

    async def _note(self, body: Body) -> None:
        await self._stage.record(lambda: [Fact(body)])

    def _reason(self, error: Exception) -> str:
        if isinstance(error, OzError):
            return self._stage.scrub.text(str(error))
        _log.error("A backend failed unexpectedly", exc_info=error)
        reason = f"The backend failed unexpectedly ({type(error).__name__}: {error}). Try again, or answer by hand."
        return self._stage.scrub.text(reason)


def _late(deadline_s: float) -> str:
    return f"No draft came within {deadline_s:g} s (deadline_s). Try again, or answer by hand."
