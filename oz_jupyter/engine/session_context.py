"""What a session's agents and services share."""

import asyncio
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from pydantic import JsonValue

from oz_jupyter.backends.contract import Agent, Setup
from oz_jupyter.core.feature import Feature
from oz_jupyter.core.feature_list import features_of, first
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.settings.backend import FUNCTION
from oz_jupyter.core.settings.permissions import Action
from oz_jupyter.core.settings.settings import AgentSlot
from oz_jupyter.core.state.agents import Work
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.tools import ToolResult
from oz_jupyter.engine.agent_queue import AgentQueue
from oz_jupyter.engine.event_store import EventStore, Rule
from oz_jupyter.engine.functions import FunctionAgent, Lenders
from oz_jupyter.engine.named_files import files_read, versions_of
from oz_jupyter.engine.permission_gate import REFUSAL, permit
from oz_jupyter.engine.redaction import Redactor
from oz_jupyter.engine.session_service import SessionService
from oz_jupyter.files.home import StudyHome

S = TypeVar("S", bound=SessionService)


class SessionContext:
    """One running session: its state, the way to log and to ask permission, and who is connected."""

    def __init__(self, study: Path, event_store: EventStore, lenders: Lenders, session: SessionState) -> None:
        self.study = study
        self.home = StudyHome.of(study)
        self.event_store = event_store
        self.lenders = lenders
        self.session = session
        self.redactor = Redactor(session, lambda: self.upcoming.settings)
        self.services: list[SessionService] = []
        self.agent_kinds: dict[str, Callable[[Setup], Agent]] = {FUNCTION: lambda setup: FunctionAgent(setup, lenders)}
        """The kinds of backend that exist only inside a running session."""
        self.queue: AgentQueue | None = None
        """Where its harnesses wait their turn, if their number is capped."""
        self.trouble: str | None = None
        """What the operator should know, and the participant must not."""
        self.watchers: Callable[[], list[Seat]] = list
        """Who has an operator's panel open on it."""
        self.reschedule: Callable[[], None] = lambda: None
        """For a service whose timers have changed."""
        self.present = 0
        """How many of the participant's panels are connected."""
        self.simulated = False
        """A service plays its participant."""
        self.closing = False

    def service(self, kind: type[S]) -> S:
        """Return the session's service of that class."""
        return next(service for service in self.services if isinstance(service, kind))

    @property
    def busy(self) -> bool:
        """Whether a service has work under way."""
        return any(service.busy for service in self.services)

    @property
    def upcoming(self) -> SessionState:
        """What agents are started for: the session as it is, or while it has no chat as it will be in the next."""
        session, state = self.session, self.event_store.state
        if session.phase.chatting:
            return session
        return first(features_of(state).ask(Feature.upcoming, state, session)) or session

    def occupied(self, slot: AgentSlot) -> bool:
        """Return whether a person is using the agent in a slot."""
        return any(features_of(self.session).ask(Feature.occupies, self.session, slot))

    def warn(self, trouble: str) -> None:
        """Show the operator a warning."""
        self.trouble = trouble
        self.event_store.publish(self.session.id)

    async def record(self, rule: Rule) -> None:
        """Commit what `rule` decides, or raise what it raises."""
        task = self.event_store.record(self.session.id, rule)
        while not task.done() and not (self.closing and self.event_store.warning):
            await asyncio.wait([task], timeout=1)  # A disk that stays full must not keep the study from closing.
        if task.done():
            task.result()

    async def note_files(self, *names: str | None) -> None:
        """Log that the session uses these files as they are now."""
        if versions := await versions_of(self.study, names):
            await self.note_versions(versions)

    async def note_versions(self, versions: Mapping[str, str]) -> None:
        """Log that the session uses files with these hashes."""
        session = self.session
        await self.record(lambda: files_read(features_of(session), session, session.phase.design, versions))

    async def permit(self, work: Work | None, action: Action, *, isolated: bool) -> str | None:
        """Wait for a tool call's verdict. Return None if it may run, or else what to tell the model."""
        return None if await permit(self.event_store, self.session, work, action, isolated=isolated) else REFUSAL

    async def call_tool(self, work: Work | None, name: str, arguments: JsonValue) -> ToolResult:
        """Run an agent's call with the service that has the tool."""
        for service in self.services:
            if result := await service.call_tool(work, name, arguments):
                return result
        return ToolResult("error", f"There is no tool named {name}.")

    async def settle(self) -> None:
        """Return once the services' work is logged, so that the next draft knows of it."""
        for service in self.services:
            await service.settle()
