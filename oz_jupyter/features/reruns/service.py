"""Puts a logged conversation to another backend, a turn at a time."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from oz_jupyter.backends import contract as c
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.agents import TokensUsed
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.prompt import Brief, Memory, Prompt
from oz_jupyter.core.rules.destinations import destination
from oz_jupyter.core.rules.prompts import opening_prompt
from oz_jupyter.core.settings.backend import RawConfig
from oz_jupyter.core.settings.design import change_settings
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.tokens import Tally, total
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.engine.agents.asking import Tokens, ask
from oz_jupyter.engine.agents.lone_agent import lone_agent, start_within
from oz_jupyter.engine.event_store import EventStore
from oz_jupyter.engine.functions import Lenders
from oz_jupyter.engine.redaction import Redactor
from oz_jupyter.engine.service import EngineApi, Service
from oz_jupyter.features.procedure.state import TurnPlacement, progress_of
from oz_jupyter.features.project.prompts import with_project
from oz_jupyter.features.project.service.past_copy import PastCopy
from oz_jupyter.features.reruns.feature import Rerun, TurnReruns


class RerunService(Service):
    """Runs reruns, and stops them when their session is withdrawn."""

    def __init__(self, engine: EngineApi) -> None:
        super().__init__(engine)
        self._tasks: dict[asyncio.Task[None], str] = {}

    async def rerun(self, name: str, run: int, numbers: Sequence[int], written: RawConfig) -> None:
        """Have the backend in `written` draft these turns of a session."""
        engine, state = self.engine, self.engine.state
        await engine.read_design()
        session = state.sessions.get(name)
        settings = change_settings(state.design.settings_type(), state.design, written)
        if settings.backend.kind == "human":
            raise OzError('A rerun needs a backend that writes drafts, such as "rehearsal".')
        if session is None or session.status == "withdrawn" or engine.closed:
            return
        turns = [session.turns[number] for number in numbers if number in session.turns]
        rerunner = Rerunner(engine.folder, engine.event_store, engine.lenders, session, settings)
        task = asyncio.create_task(rerunner.run(run, turns, settings.persona if "persona" in written else None))
        self._tasks[task] = name
        task.add_done_callback(self._tasks.pop)
        try:
            await asyncio.wait([task])
        finally:
            task.cancel()
        if not task.cancelled():
            task.result()

    async def erase(self, session: SessionState) -> None:
        await _stop([task for task, name in self._tasks.items() if name == session.id])

    async def close(self) -> None:
        await _stop(list(self._tasks))


async def _stop(tasks: list[asyncio.Task[None]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


class Rerunner:
    """For one session."""

    def __init__(
        self, study: Path, event_store: EventStore, lenders: Lenders, session: SessionState, settings: Settings
    ) -> None:
        self._study = study
        self._event_store = event_store
        self._lenders = lenders
        self._session = session
        self._settings = settings
        self._redactor = Redactor(session, lambda: settings)
        self._agent: c.Agent | None = None
        self._cast: tuple[int, Brief] | None = None
        self._project = PastCopy(session, settings.backend)
        self._memory = Memory()

    async def run(self, run: int, turns: Sequence[TurnState], persona: str | None) -> None:
        """Raises if the backend cannot start, since it would then fail on every turn."""
        try:
            for turn in turns:
                if all(rerun.run != run for rerun in TurnReruns.of(turn).reruns):
                    brief = Brief((turn.settings.persona if persona is None else persona,), (), label="", warm=False)
                    cast = (turn.chat, with_project(turn.settings, self._settings.backend, brief))
                    agent = self._agent if self._agent and cast == self._cast else await self._start(turn, cast)
                    events = [PendingEvent(await self._draft(agent, run, turn), turn.number, "backend")]
                    await self._event_store.record(self._session.id, events.copy)
        finally:
            closing = asyncio.ensure_future(self._close())
            while not closing.done():  # A withdrawal waits for this task, and must find the agent gone.
                with suppress(asyncio.CancelledError):
                    await asyncio.shield(closing)

    async def _start(self, turn: TurnState, cast: tuple[int, Brief]) -> c.Agent:
        await self._close()
        number = TurnPlacement.of(turn).block
        block = next((block for block in progress_of(self._session).blocks if block.number == number), None)
        materials = block.task.materials if block and block.task else ()
        self._agent = await lone_agent(
            self._study,
            self._session.id,
            self._settings.backend,
            _persona(cast[1]),
            self._lenders,
            materials,
            cast[1].tools,
            self._project.call_tool,
        )
        self._cast, self._memory = cast, Memory()
        await start_within(self._agent, self._settings.backend, self._settings.deadline_s)
        return self._agent

    async def _draft(self, agent: c.Agent, run: int, turn: TurnState) -> Rerun:
        prompt, told = _prompt_again(turn, self._session, self._memory)
        reports, began, text, diff, error = list[Tokens](), time.monotonic(), None, None, None
        try:
            await self._project.lay_out(agent, turn)
            began = time.monotonic()
            call = ask(
                agent, self._settings.backend, _persona(self._cast[1]) if self._cast else "", prompt, reports.append
            )
            text = self._redactor.text(await asyncio.wait_for(call, self._settings.deadline_s))
            self._memory = self._memory.after(turn.number, text, told)
            diff = (changed := await self._project.diff()) and self._redactor.text(changed)
        except TimeoutError:
            error = f"No draft came within {self._settings.deadline_s:g} s."
        except (OzError, OSError) as failure:
            error = self._redactor.text(str(failure))
        seconds, used = time.monotonic() - began, [report for report in reports if isinstance(report, TokensUsed)]
        tally = total(Tally.of(call) for call in used) or Tally()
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
            diff=diff,
            error=error,
        )

    async def _close(self) -> None:
        agent, self._agent = self._agent, None
        if agent:
            with suppress(OzError):
                await agent.close()


def _persona(brief: Brief) -> str:
    return "\n\n".join(filter(None, brief.instructions))


def _prompt_again(turn: TurnState, session: SessionState, memory: Memory) -> tuple[Prompt, dict[int, str]]:
    """The message as it was, after the conversation as it really went, with nothing of its reply."""
    block, progress = TurnPlacement.of(turn).block, progress_of(session)
    before = (other for other in session.turns.values() if other.number < turn.number and other.visible)
    past = [
        other
        for other in before
        if (other.chat == turn.chat and TurnPlacement.of(other).block == block) or progress.recalls(other, block)
    ]
    return opening_prompt(turn, past, memory, "notebook")
