"""One agent from its start to its close: what it is given, what it remembers, and what it says outside a draft."""

import asyncio
from collections.abc import Callable, Mapping
from typing import assert_never

from pydantic import JsonValue

from oz_jupyter.backends import contract as c
from oz_jupyter.backends.registry import load_kind
from oz_jupyter.core.events.agents import AgentReady, AgentWaiting, OptionsDropped, TerminalAnswered, TerminalPrompted
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.prompt import Memory
from oz_jupyter.core.rules.prompts import brief_for
from oz_jupyter.core.settings.backend import HARNESSES
from oz_jupyter.core.settings.permissions import Action
from oz_jupyter.core.state.agents import Work
from oz_jupyter.core.tools import ToolResult
from oz_jupyter.engine.agents.agent_spec import AgentSpec
from oz_jupyter.engine.agents.asking import start_agent, tokens_used
from oz_jupyter.engine.agents.folders import AgentFolders
from oz_jupyter.engine.agents.reporter import tool_event
from oz_jupyter.engine.agents.rollback import Rollback
from oz_jupyter.engine.permission_gate import REFUSAL
from oz_jupyter.engine.session_context import SessionContext
from oz_jupyter.files.home import private_folder
from oz_jupyter.runner.workspace import Workspace


class AgentInstance:
    """One agent, from its start to its close."""

    def __init__(self, context: SessionContext, spec: AgentSpec, wake: Callable[[], None]) -> None:
        self.spec = spec
        self.agent: c.Agent | None = None
        self.memory = Memory()
        self.gone: str | None = None
        self.work: Work | None = None
        """What it was last asked to draft, until it has stopped. Its tool calls belong to that."""
        self.unchecked = spec.seed is not None
        """Its workspace may have been copied before the block, from files that have changed since."""
        self.rollback: Rollback | None = None
        """None for an agent that uses no folder."""
        self._workspace: Workspace | None = None
        self._laying_out: list[asyncio.Future[None]] = []
        self._seeded = False
        self._context = context
        self._wake = wake
        self._folders = AgentFolders(context.home, context.session.id, spec)
        self._preparing: asyncio.Future[None] | None = None

    async def start(self) -> AgentReady:
        context, kind = self._context, self.spec.backend.kind
        # A thread cannot be cancelled, so `close` waits for it: a withdrawal must find the folders at rest.
        early, self._seeded = not context.session.phase.chatting, not self._folders.workspace.exists()
        self._preparing = asyncio.ensure_future(asyncio.to_thread(self._folders.prepare, context.study, early=early))
        await asyncio.shield(self._preparing)
        make = context.agent_kinds.get(kind) or await asyncio.to_thread(load_kind, kind)
        self.agent = make(self._setup())
        version = await start_agent(self.agent, self.spec.backend)
        if isinstance(self.agent, c.InPlace):
            self._workspace = self.agent.reach_workspace()
        elif kind in context.session.phase.design.added_kinds or kind in context.event_store.state.design.added_kinds:
            self._workspace = Workspace.here(self._folders.workspace, private_folder(self._folders.folder / "local"))
        if self._workspace:
            self.rollback = Rollback(context, self.spec.backend, self._workspace, self._folders.changed_by)
        origin = self.agent.origin if isinstance(self.agent, c.Resumable) else "new"
        if origin == "new":
            self._folders.forget()
        else:
            self.memory = self._folders.recall()
        return AgentReady(post=self.spec.post, version=version, origin=origin)

    async def is_stale(self) -> bool:
        self.unchecked = False
        stale = await asyncio.to_thread(self._folders.abandon_if_stale, self._context.study)
        if self._seeded and not stale:
            await self._context.note_files(self.spec.seed)
        return stale

    async def prepare(self, work: Work) -> None:
        """Get the agent's files ready for an attempt."""
        await self.settle(work)
        rest = [await service.before_draft(work, self._workspace) for service in self._context.services]
        self._laying_out = [asyncio.ensure_future(finish()) for finish in rest if finish]
        if self.rollback and self.spec.backend.kind not in HARNESSES:  # No gate tells of its first change.
            await self._files_ready()
            await self.rollback.before_change(work)

    async def collect(self, work: Work) -> None:
        """Make what the agent did besides writing a part of its finished draft."""
        if wrote := bool(self.rollback and self.rollback.is_for(work)):
            await self._files_ready()
        for service in self._context.services:
            await service.after_draft(work, wrote=wrote)

    async def settle(self, next_up: Work | None = None) -> None:
        """Keep or take back what the last attempt did to the workspace."""
        if self._laying_out:
            await asyncio.shield(asyncio.gather(*self._laying_out, return_exceptions=True))
        if self.rollback:
            await self.rollback.settle(next_up)

    async def _files_ready(self) -> None:
        for task in self._laying_out:
            await asyncio.shield(task)

    def remember(self, turn: int, written: str, told: Mapping[int, str]) -> None:
        self.memory = self.memory.after(turn, written, told)
        if isinstance(self.agent, c.Resumable):
            self._folders.remember({**told, turn: written})

    async def close(self) -> None:
        for task in self._laying_out:
            task.cancel()
        await asyncio.gather(*filter(None, [self._preparing, *self._laying_out]), return_exceptions=True)
        if self.agent:
            await self.agent.close()

    def _setup(self) -> c.Setup:
        context, spec = self._context, self.spec
        return c.Setup(
            backend=spec.backend,
            persona=spec.persona,
            study=context.study,
            workspace=self._folders.workspace,
            folder=self._folders.folder,
            tools=spec.tools,
            call_tool=self._call_tool,
            on_gone=self._on_gone,
            session=context.session.id,
            sockets=context.home.sockets(),
            name=context.home.agent_name(context.session.id, spec.post),
            permit=self._permit,
            notify=self._aside,
        )

    async def _call_tool(self, name: str, arguments: JsonValue) -> ToolResult:
        if name not in [tool.name for tool in self.spec.tools]:
            return ToolResult("error", f"There is no tool named {name}.")
        return await self._context.call_tool(self.work, name, arguments)

    async def _permit(self, action: Action) -> str | None:
        if not brief_for(self._context.session, self.spec.post).drafts_turns:
            return REFUSAL
        work = self.work
        refusal = await self._context.permit(work, action, isolated=self.spec.backend.runs_in.isolated)
        if refusal is None and work and self.rollback:
            try:
                await self._files_ready()
                if action.kind != "read":
                    await self.rollback.before_change(work)
            except OSError as error:
                self._context.warn(f"A tool call was refused, since the agent's workspace was not ready: {error}")
                return REFUSAL
        return refusal

    def _on_gone(self, reason: str) -> None:
        self.gone = self._context.redactor.text(reason)
        self._wake()

    def _aside(self, aside: c.AgentNotice) -> None:
        session, redactor, slot = self._context.session, self._context.redactor, self.spec.post
        match aside:
            case c.TypedPrompt(text, held_back):
                event = PendingEvent(
                    TerminalPrompted(post=slot, held_back=held_back, text=redactor.text(text)), None, "operator"
                )
                if not held_back:  # Its last answer is no longer one that it wrote for the participant.
                    self.memory = Memory(self.memory.replies)
            case c.TypedReply(text):
                event = PendingEvent(TerminalAnswered(post=slot, text=redactor.text(text)), None, "backend")
            case c.Waiting(reason):
                event = PendingEvent(AgentWaiting(post=slot, reason=redactor.text(reason)))
            case c.Dropped(options):
                event = PendingEvent(OptionsDropped(backend=self.spec.backend.name, options=options))
            case c.Usage():
                event = PendingEvent(tokens_used(aside, self.spec.backend), None, "backend")
            case c.ToolStart() | c.ToolEnd():
                event = tool_event(aside, None, redactor)
            case _:
                assert_never(aside)

        def rule() -> list[PendingEvent]:
            late = isinstance(aside, c.Waiting) and session.pool.agents[slot].status not in ("starting", "waiting")
            return [] if late else [event]

        self._context.event_store.record(session.id, rule)
