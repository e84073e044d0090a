"""Keeps one session's agent doing what the state says that it should: starting, drafting, stopping or gone."""

import asyncio
import logging
import tempfile
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from oz_jupyter.backends.contract import Agent, AgentGoneError, Setup
from oz_jupyter.backends.registry import create_agent
from oz_jupyter.engine.ledger import Ledger, Rule
from oz_jupyter.engine.progress import Reporter, whole
from oz_jupyter.files.home import StudyHome, digest, private_folder
from oz_jupyter.model import drafting
from oz_jupyter.model.backend import Backend
from oz_jupyter.model.errors import OzError
from oz_jupyter.model.events import AgentFailed, AgentReady, AgentStarting, AgentStopped, Body, Fact
from oz_jupyter.model.handover import Memory, prompt_for
from oz_jupyter.model.state import SessionState, Work

T = TypeVar("T")
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Part:
    """What an agent is started to play. When any of it changes, the agent is replaced."""

    backend: Backend
    persona: str
    chat: int


@dataclass
class Running:
    agent: Agent
    part: Part
    memory: Memory = field(default_factory=Memory)
    gone: str | None = None


class UnwantedError(Exception):
    """The state moved on while the agent was busy."""


class Worker:
    def __init__(self, ledger: Ledger, home: StudyHome, session: SessionState) -> None:
        self.reporter: Reporter | None = None
        self._ledger = ledger
        self._home = home
        self._session = session
        self._present = 0
        self._running: Running | None = None
        self._closing = False
        self._level = session.settings.level
        self._check: Callable[[], None] | None = None
        self._changed = asyncio.Event()
        self._unsubscribe = ledger.subscribe(session.id, self._wake)
        self._task = asyncio.create_task(self._run())
        self._wake()

    def attend(self, participants: int) -> None:
        """Count participants in or out. The agent starts as one arrives, so that the first turn does not wait."""
        self._present += participants
        self._wake()

    async def close(self) -> None:
        self._closing = True
        self._wake()
        await asyncio.shield(self._task)

    def _wake(self) -> None:
        self._changed.set()
        if self._check:
            self._check()
        if self._level != self._session.settings.level:
            self._level = self._session.settings.level
            if self.reporter:
                self.reporter.show()

    @property
    def _part(self) -> Part | None:
        session, settings = self._session, self._session.settings
        if self._closing or session.status != "open" or settings.backend.kind == "human":
            return None
        return Part(settings.backend, settings.persona, session.chat)

    async def _run(self) -> None:
        session = self._session
        while self._running or not (self._closing or session.status != "open"):
            await self._changed.wait()
            self._changed.clear()
            part, running = self._part, self._running
            expected = self._present and session.settings.level != "manual" and session.agent.status != "failed"
            if running and (running.gone or running.part != part):
                await self._retire(running)
            elif part and not running and (session.work or expected):
                await self._start(part)
            elif running and session.work:
                await self._draft(running, session.work)
            else:
                continue
            self._changed.set()
        self._unsubscribe()

    async def _start(self, part: Part) -> None:
        await self._note(AgentStarting(backend=part.backend.name, rehearsal=part.backend.rehearsal))
        try:
            agent = create_agent(self._setup(part))
            self._running = Running(agent, part)
            version = await self._while(lambda: self._part == part, agent.start())
        except UnwantedError:
            if self._running:
                await self._retire(self._running)
        except Exception as error:  # Whatever went wrong, the operator must get the turn.
            reason, work = _reason(error), self._session.work
            if work and work.attempt.definition == part.backend:
                await self._record(lambda: drafting.failed(self._session, work, reason))
            if self._running:
                self._running.gone = reason
            else:
                await self._note(AgentFailed(reason=reason))
        else:
            await self._note(AgentReady(version=version))

    def _setup(self, part: Part) -> Setup:
        def on_gone(reason: str) -> None:
            if self._running and self._running.part is part:
                self._running.gone = whole(reason)
                self._wake()

        async def permit(action):
            return None if action.harmless else "This tool is not available here."

        own = private_folder(self._home.agents(self._session.id) / f"{part.chat}-{digest(part.backend.label)[:8]}")
        return Setup(
            backend=part.backend,
            persona=part.persona,
            workspace=private_folder(own / "workspace"),
            folder=Path(tempfile.mkdtemp(prefix="run-", dir=own)),
            sockets=self._home.sockets(),
            name=self._home.agent_name(self._session.id),
            on_gone=on_gone,
            study=own,
            tools=(),
            call_tool=None,
            session=self._session.id,
            permit=permit,
            aside=lambda _: None,
        )

    async def _draft(self, running: Running, work: Work) -> None:
        def wanted() -> bool:
            return session.work is work and not self._closing

        session = self._session
        prompt, told = prompt_for(session, work.turn, running.memory)
        self.reporter = reporter = Reporter(self._ledger, session, work)
        text, reason, cut_short = None, None, False
        try:
            call = running.agent.draft(prompt, reporter.report)
            text = whole(await self._while(wanted, call, lambda: session.settings.deadline_s))
        except UnwantedError:
            cut_short = True
            if wanted():
                deadline = session.settings.deadline_s
                reason = f"No draft came within {deadline:g} s (deadline_s). Try again, or answer by hand."
        except Exception as error:  # As above.
            reason = _reason(error)
            if isinstance(error, AgentGoneError) or not isinstance(error, OzError):
                running.gone = reason
        reporter.close()
        if text is not None:
            await self._record(lambda: drafting.finished(session, work, text))
        elif reason:
            await self._record(lambda: drafting.failed(session, work, reason, reporter.text))
        self.reporter = None
        if cut_short and running.part == self._part and not await self._interrupt(running):
            return
        running.memory = running.memory.after(work.turn.number, reporter.text if text is None else text, told)

    async def _interrupt(self, running: Running) -> bool:
        try:
            return await running.agent.interrupt()
        except Exception as error:  # One that will not stop is replaced.
            running.gone = _reason(error)
            return False

    async def _retire(self, running: Running) -> None:
        self._running = None
        await running.agent.close()
        failed = running.gone is not None and running.part == self._part
        await self._note(AgentFailed(reason=running.gone or "") if failed else AgentStopped())

    async def _while(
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

        self._check = check
        check()
        await asyncio.wait([task])
        self._check = None
        if alarm:
            alarm.cancel()
        if task.cancelled():
            raise UnwantedError
        return task.result()

    async def _note(self, body: Body) -> None:
        await self._record(lambda: [Fact(body)])

    async def _record(self, rule: Rule) -> None:
        task = self._ledger.record(self._session.id, rule)
        while not task.done() and not (self._closing and self._ledger.warning):
            await asyncio.wait([task], timeout=1)  # A disk that stays full must not keep the study from closing.


def _reason(error: Exception) -> str:
    if isinstance(error, OzError):
        return whole(str(error))
    _log.error("A backend failed unexpectedly", exc_info=error)
    return whole(f"The backend failed unexpectedly ({type(error).__name__}: {error}). Try again, or answer by hand.")
