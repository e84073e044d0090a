"""What a session's agents share: the log, the application's tools, and the way to permission."""

import asyncio
from collections.abc import Callable, Coroutine
from pathlib import Path
from uuid import uuid4

from pydantic import JsonValue

from oz_jupyter.backends.contract import ToolEnd, ToolStart
from oz_jupyter.engine import gatekeeper
from oz_jupyter.engine.functions import Lenders
from oz_jupyter.engine.ledger import Ledger, Rule
from oz_jupyter.engine.progress import as_fact
from oz_jupyter.engine.scrub import Scrubber
from oz_jupyter.engine.slots import Slots
from oz_jupyter.engine.toolbox import Toolbox
from oz_jupyter.engine.workbench import Workbench
from oz_jupyter.files.home import StudyHome
from oz_jupyter.model.events import Fact, ToolCalled, ToolFinished
from oz_jupyter.model.rules.allocating import next_block
from oz_jupyter.model.rules.file_versions import files_read
from oz_jupyter.model.seats import Seat
from oz_jupyter.model.settings.permissions import Action
from oz_jupyter.model.state.session import SessionState, Work
from oz_jupyter.model.tools import ToolResult


class Wings:
    def __init__(
        self, study: Path, ledger: Ledger, lenders: Lenders, session: SessionState, toolbox: Toolbox, slots: Slots
    ) -> None:
        self.slots = slots
        self.study = study
        self.home = StudyHome.of(study)
        self.ledger = ledger
        self.lenders = lenders
        self.session = session
        self.scrub = Scrubber(session, lambda: self.scene.settings)
        self.bench = Workbench(lambda: ledger.publish(session.id))
        self.trouble: str | None = None
        """What the operator should know, and the participant must not."""
        self.watchers: Callable[[], list[Seat]] = list
        """Who has an operator's panel open on it."""
        self.present = 0
        """How many of the participant's panels are connected."""
        self.closing = False
        self.toolbox = toolbox
        self._calls: set[asyncio.Task[ToolResult]] = set()

    @property
    def calling(self) -> bool:
        return bool(self._calls)

    @property
    def scene(self) -> SessionState:
        """What agents are started for: the session as it is, or on the page before a block as it will be in that."""
        session = self.session
        return session if session.course.chatting else next_block(self.ledger.state, session) or session

    def warn(self, trouble: str) -> None:
        self.trouble = trouble
        self.ledger.publish(self.session.id)

    async def record(self, rule: Rule) -> None:
        """Commit what `rule` decides, or raise what it raises."""
        task = self.ledger.record(self.session.id, rule)
        while not task.done() and not (self.closing and self.ledger.warning):
            await asyncio.wait([task], timeout=1)  # A disk that stays full must not keep the study from closing.
        if task.done():
            task.result()

    async def permit(self, work: Work | None, action: Action, *, isolated: bool) -> str | None:
        allowed = await gatekeeper.permit(self.ledger, self.session, work, action, isolated=isolated)
        return None if allowed else gatekeeper.REFUSAL

    async def call_tool(self, work: Work | None, name: str, arguments: JsonValue) -> ToolResult:
        """For an agent. Nothing runs before it is logged."""
        tool = next((each for each in self.session.tools if each.name == name), None)
        if tool is None or self.session.status != "open":
            return ToolResult("error", f"There is no tool named {name}.")
        call = f"call-{uuid4().hex[:12]}"
        started = [as_fact(ToolStart(call, name, arguments), work, self.scrub, own=False)]

        async def finish(result: ToolResult) -> ToolResult:
            ended = [as_fact(ToolEnd(call, result.outcome, result.output), work, self.scrub)]
            await self.record(lambda: ended)
            return result

        async def run() -> ToolResult:
            return await finish(await self._run(name, arguments))

        try:
            await self.record(lambda: started)
            action = Action("application", name, arguments, harmless=tool.read_only)
            refusal = await self.permit(work, action, isolated=False)
        except asyncio.CancelledError:
            self._start(finish(ToolResult("denied", "The call was withdrawn before it ran.")))
            raise
        return await asyncio.shield(self._start(finish(ToolResult("denied", refusal)) if refusal else run()))

    def carry_out(self, called: ToolCalled, turn: int | None) -> None:
        """The operator's own call, which is logged already."""

        async def run() -> ToolResult:
            result = await self._run(called.name, called.input)
            output = self.scrub.text(result.output)
            finished = ToolFinished(attempt=None, call=called.call, outcome=result.outcome, output=output)
            await self.record(lambda: [Fact(finished, turn, "operator")])
            return result

        self._start(run())

    async def settle(self) -> None:
        """Returns once the calls under way are logged, so that the next draft knows of them. Each has a time limit."""
        if self._calls:
            await asyncio.wait(self._calls)

    async def rest(self) -> None:
        """End the tools' process, after a moment for a call that is under way. The next call starts another."""
        if self._calls:
            await asyncio.wait(self._calls, timeout=2)
        await self.toolbox.close()
        await self.settle()

    async def _run(self, name: str, arguments: JsonValue) -> ToolResult:
        settings = self.session.settings
        if settings.tools is None or self.closing:
            return ToolResult("error", f"The tool {name} is not available.")
        result = await self.toolbox.call(settings.tools, name, arguments, settings.deadline_s)
        if version := self.toolbox.version:  # A process that had ended has read the file again.
            versions = {settings.tools: version}
            await self.record(lambda: files_read(self.session, self.session.course.design, versions))
        return result

    def _start(self, call: Coroutine[None, None, ToolResult]) -> asyncio.Task[ToolResult]:
        task = asyncio.create_task(call)
        self._calls.add(task)
        task.add_done_callback(self._calls.discard)
        return task
