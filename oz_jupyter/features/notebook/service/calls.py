"""Carries out one attempt's calls of the tools in `tools.py`."""

import asyncio
import base64
import json
import secrets
from contextlib import suppress

from pydantic import JsonValue

from oz_jupyter.backends.contract import ToolEnd, ToolStart
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.parts import ChoicesPart, ContextPart, EditPart, ImagePart, Part, only
from oz_jupyter.core.record import Record, build
from oz_jupyter.core.rules import delivery
from oz_jupyter.core.rules.composing import RUN_CELL
from oz_jupyter.core.settings.permissions import Action, judge
from oz_jupyter.core.state.agents import Work
from oz_jupyter.core.tools import ToolResult
from oz_jupyter.engine.agents.reporter import tool_event
from oz_jupyter.engine.session_context import SessionContext
from oz_jupyter.features.notebook.events import CellFailed, CellRequested
from oz_jupyter.features.notebook.service.live_notebook import LiveNotebook
from oz_jupyter.features.notebook.sharing import notebook_for
from oz_jupyter.features.notebook.state import NotebookState
from oz_jupyter.features.notebook.tools import (
    NOTEBOOK_TOOLS,
    EditCell,
    InsertCell,
    OfferChoices,
    ReadNotebook,
    RunCellArguments,
    ShowImage,
    ShowProgress,
    notebook_tools,
)

_APPLY_S = 10
_WITH_REPLY = "It goes to the user with your reply."


class CallDeniedError(OzError):
    """The call was refused, which is no fault of the model's."""


class NotebookCalls:
    """One attempt's calls of the notebook's tools."""

    def __init__(self, context: SessionContext, live: LiveNotebook, work: Work) -> None:
        self._notebook = live
        self.work = work
        self._context = context
        self._session = context.session
        self._seen: dict[str, str] = {}
        """Each cell as the model last saw it, which is what its edit is an edit of."""
        self._active: str | None = None
        self._see(notebook_for(context.session, work.turn))

    async def call(self, name: str, arguments: JsonValue) -> ToolResult:
        context, call = self._context, f"call-{secrets.token_hex(6)}"
        # A run's effect stands, as an application tool's does, so whoever takes over is told of it.
        own = name != RUN_CELL or bool(only(EditPart, tuple(self.work.attempt.extras.values())))
        start = ToolStart(call, name, arguments)
        await context.record(lambda: [tool_event(start, self.work, context.redactor, own=own)])
        try:
            offered = [tool.name for tool in notebook_tools(self._session.settings)]
            if name not in offered or not isinstance(arguments, dict):
                raise OzError(f"{name} is not available, or its arguments are no JSON object.")
            if name != RUN_CELL:
                await self._permit(Action("cell", name, arguments, harmless=True))
            clean = {key: context.redactor.json(value) for key, value in arguments.items() if value is not None}
            result = ToolResult("ok", await self._carry_out(build(NOTEBOOK_TOOLS[name], clean)))
        except OzError as error:
            result = ToolResult("denied" if isinstance(error, CallDeniedError) else "error", str(error))
        end = ToolEnd(call, result.outcome, result.output)
        await context.record(lambda: [tool_event(end, self.work, context.redactor)])
        return result

    async def _carry_out(self, call: Record) -> str:
        match call:
            case ReadNotebook():
                self._notebook.require()
                shared = self._notebook.notebook.within(self._session.settings.context)
                self._see(shared)
                return json.dumps(shared.model_dump(exclude_defaults=True) if shared else {}, ensure_ascii=False)
            case EditCell():
                cell = self._find(call.cell)
                edit = self._staged(cell) or EditPart(id=secrets.token_hex(12), cell=cell, old=self._seen[cell], new="")
                return await self._edit(edit.model_copy(update={"new": call.source, "run": False}))
            case InsertCell() if (lead := self._notebook.lead) and lead.host == "page":
                # The page's editor is one cell.
                staged = self._staged(cell := self._find(""))
                before = (staged.new if staged else self._seen[cell]).rstrip()
                return await self._carry_out(EditCell(source=f"{before}\n\n{call.source}".lstrip("\n")))
            case InsertCell():
                after = self._find(call.after) if call.after else self._active
                cell = secrets.token_hex(12)
                edit = EditPart(id=cell, cell=cell, old=None, new=call.source, after=after, cell_type=call.type)
                return f"{await self._edit(edit)} Its id is {cell}."
            case RunCellArguments():
                return await self._run(self._find(call.cell))
            case ShowProgress():
                turn = self.work.turn
                await self._context.record(
                    lambda: self._live(delivery.notify(self._session, turn, call.step, call.percent, None))
                )
                return "Noted."
            case OfferChoices():
                await self._add(build(ChoicesPart, {"options": call.options}))
            case ShowImage():
                image = call.image.strip()
                if image.startswith("<"):
                    image = f"data:image/svg+xml;base64,{base64.b64encode(image.encode()).decode()}"
                await self._add(build(ImagePart, {"src": image, "alt": call.description}))
        return _WITH_REPLY

    async def _edit(self, edit: EditPart) -> str:
        await self._add(edit)
        self._active = edit.cell
        if edit.id not in NotebookState.of(self._session).edits:
            self._seen.setdefault(edit.cell, edit.new)
            return _WITH_REPLY
        changed = asyncio.Event()
        unsubscribe = self._context.event_store.subscribe(self._session.id, changed.set)
        sent = NotebookState.of(self._session).edits[edit.id]
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(_APPLY_S):
                    while sent.status is None and self._notebook.lead:
                        changed.clear()
                        await changed.wait()
        finally:
            unsubscribe()
        if sent.status == "conflict":
            raise OzError("The user has changed that cell meanwhile, so it was left as it is. Read it again.")
        self._seen[edit.cell] = edit.new
        return "It is applied." if sent.status else "It will be applied when the notebook is next open."

    async def _run(self, cell: str) -> str:
        staged, notebook = self._staged(cell), self._notebook
        source = staged.new if staged else self._seen[cell]
        action = Action("cell", RUN_CELL, {"cell": cell}, subjects=(source,))
        # With an edit, the run waits for that edit's approval anyway.
        if not (
            staged and judge(self._session.settings.permissions, action, isolated=False, automatic=True) == "allow"
        ):
            await self._permit(action, isolated=notebook.require().host == "page")
        if staged:
            await self._add(staged.model_copy(update={"run": True}))
            return "It will run once the user has your edit. You will not see its output in this turn."
        request = CellRequested(cell=cell, source=source)
        await self._context.record(lambda: self._live([PendingEvent(request, self.work.turn.number, "backend")]))
        if not self._session.doing(self.work):
            raise OzError("The turn is over.")
        result = await notebook.run(request)
        if isinstance(result, CellFailed):
            raise OzError(result.output or result.error)
        return result.output or "It ran, with no output."

    async def _permit(self, action: Action, *, isolated: bool = False) -> None:
        if refusal := await self._context.permit(self.work, action, isolated=isolated):
            raise CallDeniedError(refusal)

    async def _add(self, part: Part) -> None:
        await self._context.record(lambda: delivery.extend(self._session, self.work, part))

    def _live(self, events: list[PendingEvent]) -> list[PendingEvent]:
        return events if self._session.doing(self.work) else []

    def _see(self, shared: ContextPart | None) -> None:
        if shared:
            self._seen |= {cell.id: cell.source for cell in shared.cells}
            self._active = shared.active

    def _find(self, given: str) -> str:
        if (cell := given or self._active or "") not in self._seen:
            raise OzError("You have not seen that cell in this turn. Call read_notebook, and use an id from it.")
        return cell

    def _staged(self, cell: str) -> EditPart | None:
        edits = (part for part in self.work.attempt.extras.values() if isinstance(part, EditPart))
        return next((part for part in edits if part.cell == cell), None)
