"""Gives agents their examples, and takes them back when the participant whose words they are withdraws."""

from dataclasses import replace
from functools import partial

from oz_jupyter.backends.contract import Agent, Resumable
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.events.drafts import DraftCancelled
from oz_jupyter.core.prompt import Exchange, Prompt
from oz_jupyter.core.settings.settings import AgentSlot
from oz_jupyter.core.state.agents import Work
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.engine.service import EngineApi, Service
from oz_jupyter.engine.session_context import SessionContext
from oz_jupyter.engine.session_service import SessionService
from oz_jupyter.features.examples.feature import (
    ExamplesGiven,
    ExamplesRecalled,
    Quoted,
    examples_for,
    latest_examples,
    quoted,
)


class ExamplesService(Service):
    """Restarts the agents that were shown a withdrawn participant's words."""

    def attach(self, context: SessionContext) -> SessionService:
        return SessionExamples(self.engine, context)

    async def erase(self, session: SessionState) -> None:
        for other in [other for other in self.engine.state.sessions.values() if session.id in quoted(other)]:
            await self.engine.load(other.id)
            await self.engine.event_store.apply(other.id, partial(_recall, other))
            await self.engine.erase_older_agents(other)


def _recall(session: SessionState) -> list[PendingEvent]:
    works = session.pool.works.values()
    cancelled = (
        PendingEvent(DraftCancelled(attempt=work.attempt.number, cause="overtaken"), work.turn.number) for work in works
    )
    return [PendingEvent(ExamplesRecalled()), *cancelled]


class SessionExamples(SessionService):
    """Adds examples to one session's prompts. An agent that keeps its conversation gets each only once."""

    def __init__(self, engine: EngineApi, context: SessionContext) -> None:
        self._engine, self._context = engine, context
        self._given: dict[AgentSlot, tuple[Agent, tuple[Exchange, ...]]] = {}

    async def amend_prompt(self, agent: Agent, work: Work, prompt: Prompt) -> Prompt:
        context, session, state = self._context, self._context.session, self._context.event_store.state
        last, given = self._given.pop(work.attempt.slot, (agent, ()))
        given = given if last is agent else ()
        drafting = work.attempt.role == "generate"
        for _, source in latest_examples(state, session, work.turn) if drafting else ():
            await self._engine.load(source)
        offered = examples_for(state, session, work.turn) if drafting else []
        found = [(source, example) for source, example in offered if example not in given]
        # Whose they are is logged before the agent has them.
        if others := {source for source, _ in found} - {session.id} - Quoted.of(session).sessions:
            await context.record(lambda: [PendingEvent(ExamplesGiven(sessions=tuple(sorted(others))))])
        kept = tuple(example for source, example in found if state.sessions[source].status != "withdrawn")
        if (given or kept) and isinstance(agent, Resumable):
            self._given[work.attempt.slot] = agent, given + kept
        return replace(prompt, examples=kept)

    async def close(self) -> None:
        self._given.clear()
