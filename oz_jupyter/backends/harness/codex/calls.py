"""Answers Codex: its hook before each prompt and tool, and its server's requests."""

import asyncio
import json

from pydantic import BaseModel, JsonValue

from oz_jupyter.backends.contract import TypedPrompt
from oz_jupyter.backends.harness import gate
from oz_jupyter.backends.harness.agent import HELD_BACK, HarnessAgent
from oz_jupyter.backends.harness.codex import tools as codex_tools
from oz_jupyter.backends.harness.codex.turns import CodexRecord, TurnProgress, TurnTracker
from oz_jupyter.backends.harness.draft_builder import DraftBuilder
from oz_jupyter.core.settings.backend import LOCAL
from oz_jupyter.core.storable import well_formed
from oz_jupyter.core.tools import Tool, ToolResult

_ELSEWHERE = "Oz held this back, since it is not for the agent's own conversation."
_APPROVALS = ("item/commandExecution/requestApproval", "item/fileChange/requestApproval")
_APPLICATION = "oz__"


class _HookEvent(BaseModel):
    hook_event_name: str
    session_id: str
    turn_id: str
    cwd: str
    prompt: str = ""
    tool_name: str = ""
    tool_use_id: str = ""
    tool_input: JsonValue = None


class _Request(CodexRecord):
    turn_id: str | None = None
    item_id: str | None = None
    call_id: str = ""
    tool: str = ""
    arguments: JsonValue = None


class CodexCalls(HarnessAgent):
    """The part of `CodexAgent` that answers Codex's hooks and runs its tool requests."""

    _turns: TurnTracker
    _script: list[str]

    @property
    def _takes_mcp(self) -> bool:
        """Whether tools go by MCP. Codex offers those in a namespace, which llama-server silently skips."""
        return self._setup.backend.url != LOCAL

    @property
    def _own_tools(self) -> list[Tool]:
        """The tools that Codex's server asks Oz to run."""
        direct = () if self._takes_mcp else self._setup.tools
        return [
            *codex_tools.FILE_TOOLS,
            *(tool.model_copy(update={"name": _APPLICATION + tool.name}) for tool in direct),
        ]

    async def _on_hook(self, event: bytes) -> bytes:
        hook = _HookEvent.model_validate_json(event)
        answer: JsonValue = {}
        if hook.hook_event_name == "UserPromptSubmit":
            if refusal := self._on_prompt(hook):
                answer = {"decision": "block", "reason": refusal}
        elif (refusal := await self._on_tool(hook)) is not None:
            decision = {"permissionDecision": "deny", "permissionDecisionReason": refusal or gate.STOPPED}
            answer = {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}
        return json.dumps(answer).encode()

    def _on_prompt(self, hook: _HookEvent) -> str | None:
        if hook.session_id != self._turns.thread or hook.turn_id == self._turns.last:
            return _ELSEWHERE
        if self._turns.tidying and hook.turn_id == self._turns.active:  # Codex kept it until the model had finished.
            self._setup.notify(TypedPrompt(hook.prompt, held_back=True))
            return HELD_BACK
        refusal, progress_by_turn = self._admit(hook.prompt), self._turns.progress_by_turn
        if refusal is None and self._running:
            progress_by_turn[hook.turn_id] = TurnProgress(self._running)
            self._turns.begin(hook.turn_id)
        elif hook.turn_id in progress_by_turn:
            progress_by_turn[hook.turn_id].held_back = True
        return refusal

    async def _on_tool(self, hook: _HookEvent) -> str | None:
        if not (progress := self._turns.progress_by_turn.get(hook.turn_id)):
            return gate.STOPPED
        progress.answered = False
        if hook.tool_name in (tool.name for tool in self._own_tools):
            return None  # These are gated where they run.
        action = await codex_tools.describe(self._environment, hook.tool_name, hook.tool_input, hook.cwd)
        refusal = await self._gate(progress.builder, hook.tool_use_id, hook.tool_name, action.input, action)
        if refusal is None:
            progress.allowed.add(hook.tool_use_id)
        return refusal

    async def _on_request(self, method: str, params: JsonValue) -> JsonValue:
        if method not in (*_APPROVALS, "item/tool/call"):
            return None
        request = _Request.model_validate(params)
        progress = self._turns.progress_by_turn.get(request.turn_id)
        if method in _APPROVALS:
            # Codex has doubts of its own about such commands as `rm -f`. The gate has had the last word already.
            return {"decision": "accept" if progress and request.item_id in progress.allowed else "decline"}
        try:
            result = await self._run_tool(progress.builder, request) if progress else ToolResult("denied", gate.STOPPED)
        except OSError as error:
            result = ToolResult("error", str(error))
        if progress:
            progress.builder.end_tool(request.call_id, result.outcome, result.output)
        said = well_formed(result.output)
        return {"success": result.outcome == "ok", "contentItems": [{"type": "inputText", "text": said}]}

    async def _run_tool(self, builder: DraftBuilder, request: _Request) -> ToolResult:
        name, arguments = request.tool, request.arguments if isinstance(request.arguments, dict) else {}
        if name.startswith(_APPLICATION):
            return await self._run_application_tool(builder, name.removeprefix(_APPLICATION), arguments)
        given = codex_tools.check_file_call(name, arguments)
        if isinstance(given, str):
            builder.start_tool(request.call_id, name, arguments)
            return ToolResult("error", given)
        if (refusal := await self._gate(builder, request.call_id, name, given)) is not None:
            return ToolResult("denied", refusal)
        return await codex_tools.use_file_tool(self._environment, self._script, self._variables(), name, given)

    async def _run_application_tool(self, builder: DraftBuilder, name: str, arguments: JsonValue) -> ToolResult:
        if builder.abandoned or not builder.running:
            return ToolResult("denied", gate.STOPPED)
        calling = asyncio.ensure_future(self._setup.call_tool(name, arguments))
        ending = asyncio.create_task(builder.ended.wait())
        try:
            await asyncio.wait([calling, ending], return_when=asyncio.FIRST_COMPLETED)
            return calling.result() if calling.done() else ToolResult("denied", gate.STOPPED)
        finally:
            calling.cancel()
            ending.cancel()
