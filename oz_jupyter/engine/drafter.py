"""Keeps an agent on the turn that the state says it should be drafting."""

import asyncio
import math
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from oz_jupyter.backends.contract import AgentGoneError, DraftInterruptedError
from oz_jupyter.engine.asking import ask
from oz_jupyter.engine.file_versions import note_files
from oz_jupyter.engine.progress import Reporter
from oz_jupyter.engine.running import Running
from oz_jupyter.engine.watch import UnwantedError
from oz_jupyter.engine.worker import Worker
from oz_jupyter.model.errors import OzError
from oz_jupyter.model.events import Failure
from oz_jupyter.model.parts import worded
from oz_jupyter.model.rules import drafting
from oz_jupyter.model.rules.handover import prompt_for
from oz_jupyter.model.settings.automation import Level
from oz_jupyter.model.state.session import Work


class Drafter(Worker):
    reporter: Reporter | None = None
    _level: Level | None = None

    @property
    def _work(self) -> Work | None:
        return self._session.works.get(self._post)

    @property
    def _needed(self) -> bool:
        # Just after a switch of backend, the attempt is the old one's, and is about to be cancelled.
        return (work := self._work) is not None and work.attempt.definition == self._session.settings.at(self._post)

    def _wake(self) -> None:
        super()._wake()
        if self._work and self._level != (level := self._session.level_of(self._work.turn)):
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
            agent, deadline = session.agents[self._post], session.settings.deadline_s
            if work and agent.status == "waiting" and loop.time() - since >= deadline:
                await self._fail(work, f"{_late(deadline)}\n{agent.reason}", "", "deadline")
            await asyncio.sleep(0.25)

    async def _serve(self, running: Running) -> None:
        session, agent, work = self._session, running.agent, self._work
        assert agent and work

        def wanted() -> bool:
            return session.doing(work) and not self._wings.closing

        if self._wings.calling:
            with suppress(UnwantedError):
                await self._watch.run(wanted, self._wings.settle())
            if not wanted():
                return
        await note_files(self._wings, running.part.backend.file)  # A script is read for each draft.
        prompt, told = prompt_for(session, work, running.memory)
        if work.attempt.role == "generate":
            prompt = replace(prompt, examples=await running.new_examples(work.turn))
        self.reporter = reporter = Reporter(self._wings.ledger, session, work)
        running.work, remembered, cut_short = work, True, False
        began = self._wings.ledger.now()
        try:
            call = ask(agent, running.part.backend, running.part.persona, prompt, reporter.spend, reporter.report)
            draft = await self._watch.run(wanted, call, lambda: self._deadline_s(work, began))
            text = self._wings.scrub.text(draft)
        except UnwantedError:
            written, cut_short = reporter.text, True
            if wanted():
                await self._fail(work, _late(session.settings.deadline_s), written, "deadline")
        except Exception as error:  # Whatever went wrong, the operator must get the turn.
            written, reason = reporter.text, self._reason(error)
            if isinstance(error, AgentGoneError) or not isinstance(error, OzError):
                running.gone, remembered = reason, False
            stopped = isinstance(error, DraftInterruptedError)
            remembered = remembered and (bool(written) or not stopped)
            await self._fail(work, reason, written, "interrupted" if stopped else "error")
        else:
            reporter.close()
            try:
                await self._wings.record(lambda: drafting.finished(session, work, text))
            except Exception as error:  # Or the draft would still be due, and be asked for again without end.
                await self._fail(work, self._reason(error), text, "error")
            written = text if work.attempt.draft is None else worded(work.attempt.draft)
        reporter.close()
        self.reporter = None
        if cut_short:
            remembered = running.part == self._part and await self._interrupt(running)
        running.work = None
        if remembered:
            running.remember(work.turn.number, written, told)

    def _deadline_s(self, work: Work, began: datetime) -> float:
        """Return how long a draft may take. In a class, a pause does not count."""
        session, ledger = self._session, self._wings.ledger
        seconds = session.settings.deadline_s + work.attempt.excused_s
        training, now = ledger.state.training, ledger.now()
        if not session.practice:
            return seconds
        if training.paused_at and session.pending:
            return math.inf
        return seconds + (now - began).total_seconds() - training.seconds(began, now)

    async def _fail(self, work: Work, reason: str, text: str, cause: Failure) -> None:
        await self._wings.record(lambda: drafting.failed(self._session, work, reason, text, cause))


def _late(deadline_s: float) -> str:
    return f"No draft came within {deadline_s:g} s (deadline_s). Try again, or answer by hand."
