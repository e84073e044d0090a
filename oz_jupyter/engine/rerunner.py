"""Puts a logged conversation to another backend, a turn at a time, and logs its drafts beside the real replies."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from oz_jupyter.backends import contract as c
from oz_jupyter.engine.asking import Tokens, ask
from oz_jupyter.engine.functions import Lenders
from oz_jupyter.engine.ledger import Ledger
from oz_jupyter.engine.lone_agent import lone_agent, start_within
from oz_jupyter.engine.scrub import Scrubber
from oz_jupyter.model.design.destinations import destination
from oz_jupyter.model.errors import OzError
from oz_jupyter.model.events import Fact, TokensUsed
from oz_jupyter.model.events.later import Rerun
from oz_jupyter.model.rules.handover import Memory, prompt_again
from oz_jupyter.model.settings.assistant import Settings
from oz_jupyter.model.state.session import SessionState
from oz_jupyter.model.state.tokens import Tally, total
from oz_jupyter.model.state.turn import TurnState


class Rerunner:
    """For one session."""

    def __init__(
        self, study: Path, ledger: Ledger, lenders: Lenders, session: SessionState, settings: Settings
    ) -> None:
        self._study = study
        self._ledger = ledger
        self._lenders = lenders
        self._session = session
        self._settings = settings
        self._scrub = Scrubber(replace(session, settings=settings))
        self._agent: c.Agent | None = None
        self._cast: tuple[int, str] | None = None
        self._memory = Memory()

    async def run(self, run: int, turns: Sequence[TurnState], persona: str | None) -> None:
        """Raises if the backend cannot start, since it would then fail on every turn."""
        try:
            for turn in turns:
                if all(each.run != run for each in turn.reruns):
                    cast = (turn.chat, turn.settings.persona if persona is None else persona)
                    agent = self._agent if self._agent and cast == self._cast else await self._start(turn, cast)
                    facts = [Fact(await self._draft(agent, run, turn), turn.number, "backend")]
                    await self._ledger.record(self._session.id, facts.copy)
        finally:
            closing = asyncio.ensure_future(self._close())
            while not closing.done():  # A withdrawal waits for this task, and must find the agent gone.
                with suppress(asyncio.CancelledError):
                    await asyncio.shield(closing)

    async def _start(self, turn: TurnState, cast: tuple[int, str]) -> c.Agent:
        await self._close()
        block = next((each for each in self._session.course.blocks if each.number == turn.block), None)
        materials = block.task.materials if block and block.task else ()
        self._agent = await lone_agent(
            self._study, self._session.id, self._settings.backend, cast[1], self._lenders, materials
        )
        self._cast, self._memory = cast, Memory()
        await start_within(self._agent, self._settings.backend, self._settings.deadline_s)
        return self._agent

    async def _draft(self, agent: c.Agent, run: int, turn: TurnState) -> Rerun:
        prompt, told = prompt_again(turn, self._session, self._memory)
        reports, began, text, error = list[Tokens](), time.monotonic(), None, None
        try:
            call = ask(agent, self._settings.backend, self._cast[1] if self._cast else "", prompt, reports.append)
            text = self._scrub.text(await asyncio.wait_for(call, self._settings.deadline_s))
            self._memory = self._memory.after(turn.number, text, told)
        except TimeoutError:
            error = f"No draft came within {self._settings.deadline_s:g} s."
        except OzError as failure:
            error = self._scrub.text(str(failure))
        seconds, used = time.monotonic() - began, [each for each in reports if isinstance(each, TokensUsed)]
        tally = total(Tally.of(each) for each in used) or Tally()
        if error is not None:
            await self._close()
        return Rerun(
            run=run,
            backend=self._settings.backend.name,
            seconds=round(seconds, 6),
            sent_to=destination(self._settings.backend),
            model=used[-1].model if used else None,
            input_tokens=tally.input_tokens,
            output_tokens=tally.output_tokens,
            cost_usd=tally.cost_usd,
            text=text,
            error=error,
        )

    async def _close(self) -> None:
        agent, self._agent = self._agent, None
        if agent:
            with suppress(OzError):
                await agent.close()
