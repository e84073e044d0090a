"""Codex: its app-server in the background, its terminal UI in the pane, and Oz as the server's second client.

Messages go to the server and not through the input box, so nothing on the screen can change or answer to them.
"""

import asyncio
import json
from contextlib import suppress
from importlib.resources import files
from uuid import uuid4

from pydantic import BaseModel, JsonValue

from oz_jupyter.backends.harness import codex_thread, codex_tools, gate, mcp
from oz_jupyter.backends.harness.access import KEY_VARIABLE
from oz_jupyter.backends.harness.agent import HarnessAgent
from oz_jupyter.backends.harness.codex_config import configuration
from oz_jupyter.backends.harness.codex_server import AppServer, RefusedError
from oz_jupyter.backends.harness.codex_turns import Course, Turns
from oz_jupyter.backends.harness.drafting import Drafting
from oz_jupyter.backends.harness.releases import CODEX
from oz_jupyter.model.tools import ToolResult

_POLL_S = 0.03
_SCREEN_S = 10
_ELSEWHERE = "Oz held this back, since it is not for the agent's own conversation."


class _Hook(BaseModel):
    hook_event_name: str
    session_id: str
    turn_id: str
    cwd: str
    prompt: str = ""
    tool_name: str = ""
    tool_use_id: str = ""
    tool_input: JsonValue = None


class CodexAgent(HarnessAgent):
    release = CODEX

    async def _prepare(self, instructions: str) -> tuple[list[str], dict[str, str]]:
        site, instructions = self._site, f"{codex_tools.GUIDE}\n\n{instructions}"
        self._turns = Turns(self._setup.aside, self._call_soon, self._broken.set)
        self._server = AppServer(self._turns.take, self._broken.set)
        self._cleanup.push_async_callback(self._server.close)
        self._script = [site.python, "-I", "-S", str(site.runtime / "codex_script.py")]
        variables = {"CODEX_HOME": str(site.folder / "codex")}
        address = site.runtime / "codex.sock"
        hook = [*self._script, "hook", str(await site.listen_unix("hook", self._on_hook)), str(gate.HOOK_S)]
        servers = {codex_tools.FILES: await self._serve_files()}
        if tools := await self._serve_tools():
            servers[mcp.SERVER] = tools
        if not site.adopted:
            environment = variables | self._environment()
            environment |= {KEY_VARIABLE: self._access.key} if self._access.key else {}
            await self._configure(instructions, hook, servers, environment)
            await site.spawn([*site.command, "app-server", "--listen", f"unix://{address}"], environment)
        while not (await site.resolve([str(address)]))[0].exists:
            await asyncio.sleep(_POLL_S)
        await self._server.open(await site.forward_in("codex", address))
        if not site.adopted:
            await codex_thread.trust_hooks(self._server, site)
        if self.origin == "new":
            await codex_thread.start(self._server, self._turns, site)
        else:
            await codex_thread.resume(self._server, self._turns, self._conversation.id)
        self._conversation.id = self._turns.thread or ""
        told = site.folder / "codex" / "instructions.md"
        if self.origin == "resumed" and await site.read(told) != instructions.encode(errors="replace"):
            await codex_thread.instruct(self._server, self._turns, instructions)
        await site.write(told, instructions)
        return ["resume", "--remote", f"unix://{address}", self._conversation.id], variables

    async def _configure(
        self, instructions: str, hook: list[str], servers: dict[str, str], environment: dict[str, str]
    ) -> None:
        site, access, home = self._site, self._access, self._site.folder / "codex"
        source = files(__package__).joinpath("codex_script.py").read_text(encoding="utf-8")
        await site.write(site.runtime / "codex_script.py", source)
        model = access.model
        if access.url and not model:
            code, first = await site.run([*self._script, "first_model", access.url, KEY_VARIABLE], environment)
            model = "default" if code else first.strip()
        await site.write(
            home / "config.toml", configuration(access, model, instructions, site.workspace, hook, servers)
        )
        await site.remove(home, "auth.json")
        if access.login:
            await site.symlink(home / "auth.json", access.login)

    async def _serve_files(self) -> str:
        tools = mcp.OnDemand(codex_tools.FILE_TOOLS, self._use_file_tool, self._site.secret)
        self._cleanup.push_async_callback(tools.close)
        return f"http://127.0.0.1:{await self._site.listen('files', tools.carry)}/{self._site.secret}"

    async def _await_ready(self) -> None:
        """Only the operator needs the screen, so one that looks different in another version holds nothing up."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_SCREEN_S):
                while not self._site.adopted and codex_thread.NAME not in await self._pane.last_output():
                    await asyncio.sleep(_POLL_S)

    async def _transcript(self) -> bytes:
        found = await self._site.glob(self._site.folder / "codex" / "sessions", f"**/*{self._conversation.id}*.jsonl")
        return b"\n".join([await self._site.read(path) for path in found])

    async def _deliver(self, drafting: Drafting) -> None:
        await codex_thread.check_hooks(self._server, self._site)
        # A prompt that is typed at the same instant is held back, and can take the message down with it.
        while not drafting.accepted:
            await self._halt()
            self._turns.settled.clear()
            await codex_thread.say(self._server, self._turns, drafting.line)
            await self._turns.settled.wait()

    async def _await_end(self, drafting: Drafting) -> None:
        await drafting.ended.wait()

    async def _halt(self) -> None:
        turns, stopping = self._turns, not self._turns.idle.is_set()
        while not turns.idle.is_set():
            with suppress(RefusedError):  # It has just ended, or has yet to begin.
                await self._server.call("turn/interrupt", threadId=turns.thread, turnId=turns.active)
            with suppress(TimeoutError):
                await asyncio.wait_for(turns.idle.wait(), 0.2)
        if stopping:
            await self._server.call("thread/backgroundTerminals/clean", threadId=turns.thread)

    def _call_soon(self, method: str, **params: JsonValue) -> None:
        self._server.call_soon(method, threadId=self._turns.thread, **params)

    async def _on_hook(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        hook = _Hook.model_validate_json(await reader.readexactly(int(await reader.readline())))
        answer: JsonValue = {}
        if hook.hook_event_name == "UserPromptSubmit":
            if refusal := self._on_prompt(hook):
                answer = {"decision": "block", "reason": refusal}
        elif (refusal := await self._on_tool(hook)) is not None:
            decision = {"permissionDecision": "deny", "permissionDecisionReason": refusal or gate.STOPPED}
            answer = {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}
        writer.write(json.dumps(answer).encode() + b"\n")
        await writer.drain()

    def _on_prompt(self, hook: _Hook) -> str | None:
        if hook.session_id != self._turns.thread or hook.turn_id == self._turns.last:
            return _ELSEWHERE
        refusal, courses = self._admit(hook.prompt), self._turns.courses
        if refusal is None and self._running:
            courses[hook.turn_id] = Course(self._running)
            self._turns.begin(hook.turn_id)
        elif hook.turn_id in courses:
            courses[hook.turn_id].held_back = True
        return refusal

    async def _on_tool(self, hook: _Hook) -> str | None:
        if not (course := self._turns.courses.get(hook.turn_id)):
            return gate.STOPPED
        course.answered = False
        if hook.tool_name.startswith(f"mcp__{codex_tools.FILES}__"):
            return None  # These are gated where they run.
        action = await codex_tools.describe(self._site, hook.tool_name, hook.tool_input, hook.cwd)
        refusal = await self._gate(course.drafting, hook.tool_use_id, hook.tool_name, action.input, action)
        if refusal is None:
            course.allowed.add(hook.tool_use_id)
        return refusal

    async def _use_file_tool(self, name: str, arguments: JsonValue) -> ToolResult:
        drafting, call, given = self._running, uuid4().hex, codex_tools.check_file_call(name, arguments)
        if isinstance(given, str):
            if drafting:
                drafting.start_tool(call, name, arguments)
                drafting.end_tool(call, "error", given)
            return ToolResult("error", given)
        refusal = await self._gate(drafting, call, name, given)
        if refusal is not None or drafting is None:
            return ToolResult("denied", refusal or gate.STOPPED)
        result = await codex_tools.use_file_tool(self._site, self._script, self._environment(), name, given)
        drafting.end_tool(call, result.outcome, result.output)
        return result
