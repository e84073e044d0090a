"""One agent from its start to its close: what it is given, what it remembers, and what it says outside a draft."""

import asyncio
from collections.abc import Callable, Mapping
from typing import assert_never

from pydantic import JsonValue

from oz_jupyter.backends import contract as c
from oz_jupyter.backends.registry import load_kind
from oz_jupyter.engine.asking import start_agent, tokens_used
from oz_jupyter.engine.casting import Part, Quarters
from oz_jupyter.engine.drill_agent import DrillAgent
from oz_jupyter.engine.file_versions import note_files
from oz_jupyter.engine.functions import FunctionAgent
from oz_jupyter.engine.gatekeeper import REFUSAL
from oz_jupyter.engine.notebook_calls import NotebookCalls
from oz_jupyter.engine.progress import as_fact
from oz_jupyter.engine.wings import Wings
from oz_jupyter.model import events as e
from oz_jupyter.model.rules.handover import Exchange, Memory, examples_for
from oz_jupyter.model.rules.notebook_tools import CALLS
from oz_jupyter.model.settings.backend import DRILL, FUNCTION
from oz_jupyter.model.settings.permissions import Action
from oz_jupyter.model.state.session import Work
from oz_jupyter.model.state.turn import TurnState
from oz_jupyter.model.tools import ToolResult


class Running:
    def __init__(self, wings: Wings, part: Part, wake: Callable[[], None]) -> None:
        self.part = part
        self.agent: c.Agent | None = None
        self.memory = Memory()
        self.gone: str | None = None
        self.work: Work | None = None
        """What it was last asked to draft, until it has stopped. Its tool calls belong to that."""
        self.unchecked = part.seed is not None
        """Its workspace may have been copied before the block, from files that have changed since."""
        self._seeded = False
        self._wings = wings
        self._wake = wake
        self._quarters = Quarters(wings.home, wings.session.id, part)
        self._examples: tuple[Exchange, ...] = ()
        self._notebook: NotebookCalls | None = None
        self._preparing: asyncio.Future[None] | None = None

    async def start(self) -> e.AgentReady:
        wings, kind = self._wings, self.part.backend.kind
        # A thread cannot be cancelled, so `close` waits for it: a withdrawal must find the folders at rest.
        early, self._seeded = not wings.session.course.chatting, not self._quarters.workspace.exists()
        self._preparing = asyncio.ensure_future(asyncio.to_thread(self._quarters.prepare, wings.study, early=early))
        await asyncio.shield(self._preparing)
        if kind == FUNCTION:
            self.agent = FunctionAgent(self._setup(), wings.lenders)
        elif kind == DRILL:
            self.agent = DrillAgent(self._setup(), wings.session)
        else:
            self.agent = (await asyncio.to_thread(load_kind, kind))(self._setup())
        version = await start_agent(self.agent, self.part.backend)
        origin = self.agent.origin if isinstance(self.agent, c.Resumable) else "new"
        if origin == "new":
            self._quarters.forget()
        else:
            self.memory = self._quarters.recall()
        return e.AgentReady(post=self.part.post, version=version, origin=origin)

    async def is_stale(self) -> bool:
        self.unchecked = False
        stale = await asyncio.to_thread(self._quarters.abandon_if_stale, self._wings.study)
        if self._seeded and not stale:
            await note_files(self._wings, self.part.seed)
        return stale

    async def new_examples(self, turn: TurnState) -> tuple[Exchange, ...]:
        """Whose they are is logged before the agent has them. One that keeps its conversation gets each only once."""
        wings, session = self._wings, self._wings.session
        found = [each for each in examples_for(wings.ledger.state, session, turn) if each[1] not in self._examples]
        if others := {source for source, _ in found} - {session.id} - session.quotes:
            await wings.record(lambda: [e.Fact(e.ExamplesGiven(sessions=tuple(sorted(others))))])
        kept = tuple(each for source, each in found if wings.ledger.state.sessions[source].status != "withdrawn")
        if isinstance(self.agent, c.Resumable):
            self._examples += kept
        return kept

    def remember(self, turn: int, written: str, told: Mapping[int, str]) -> None:
        self.memory = self.memory.after(turn, written, told)
        if isinstance(self.agent, c.Resumable):
            self._quarters.remember({**told, turn: written})

    async def close(self) -> None:
        if self._preparing:
            await asyncio.gather(self._preparing, return_exceptions=True)
        if self.agent:
            await self.agent.close()

    def _setup(self) -> c.Setup:
        wings, part = self._wings, self.part
        return c.Setup(
            backend=part.backend,
            persona=part.persona,
            study=wings.study,
            workspace=self._quarters.workspace,
            folder=self._quarters.folder,
            tools=part.tools,
            call_tool=self._call_tool,
            on_gone=self._on_gone,
            session=wings.session.id,
            sockets=wings.home.sockets(),
            name=wings.home.agent_name(wings.session.id, part.post),
            permit=self._permit,
            notify=self._aside,
        )

    async def _call_tool(self, name: str, arguments: JsonValue) -> ToolResult:
        if name not in [tool.name for tool in self.part.tools]:
            return ToolResult("error", f"There is no tool named {name}.")
        if name not in CALLS:
            return await self._wings.call_tool(self.work, name, arguments)
        if self.work is None:
            return ToolResult("error", "This tool works only in a reply to the participant.")
        if self._notebook is None or self._notebook.work is not self.work:
            self._notebook = NotebookCalls(self._wings, self.work)
        return await self._notebook.call(name, arguments)

    async def _permit(self, action: Action) -> str | None:
        if self.part.post == "completions":
            return REFUSAL
        return await self._wings.permit(self.work, action, isolated=self.part.backend.runs_in.isolated)

    def _on_gone(self, reason: str) -> None:
        self.gone = self._wings.scrub.text(reason)
        self._wake()

    def _aside(self, aside: c.AgentNotice) -> None:
        session, scrub, post = self._wings.session, self._wings.scrub, self.part.post
        match aside:
            case c.TypedPrompt(text, held_back):
                fact = e.Fact(
                    e.TerminalPrompted(post=post, held_back=held_back, text=scrub.text(text)), None, "operator"
                )
                if not held_back:  # Its last answer is no longer one that it wrote for the participant.
                    self.memory = Memory(self.memory.replies)
            case c.TypedReply(text):
                fact = e.Fact(e.TerminalAnswered(post=post, text=scrub.text(text)), None, "backend")
            case c.Waiting(reason):
                fact = e.Fact(e.AgentWaiting(post=post, reason=scrub.text(reason)))
            case c.Dropped(options):
                fact = e.Fact(e.OptionsDropped(backend=self.part.backend.name, options=options))
            case c.Usage():
                fact = e.Fact(tokens_used(aside, self.part.backend), None, "backend")
            case c.ToolStart() | c.ToolEnd():
                fact = as_fact(aside, None, scrub)
            case _:
                assert_never(aside)

        def rule() -> list[e.Fact]:
            late = isinstance(aside, c.Waiting) and session.agents[post].status not in ("starting", "waiting")
            return [] if late else [fact]

        self._wings.ledger.record(session.id, rule)
