"""The adapter for Claude Code."""

import asyncio
import json
import shutil
import time
from contextlib import suppress
from pathlib import Path

from pydantic import JsonValue

from oz_jupyter.backends.contract import Setup
from oz_jupyter.backends.harness import claude_config
from oz_jupyter.backends.harness.agent import HarnessAgent
from oz_jupyter.backends.harness.claude_files import UsageReader, read_status
from oz_jupyter.backends.harness.claude_hooks import Hook, HookListener, Reply
from oz_jupyter.backends.harness.claude_text import DisplayedText
from oz_jupyter.backends.harness.drafting import Drafting
from oz_jupyter.backends.harness.releases import CLAUDE
from oz_jupyter.files.home import private_folder
from oz_jupyter.runner.pane import Key, Paste

# A longer paste is wrapped in a tag which tells the model that these may not be the user's words.
_PIECE = 700
_EMPTY_BOX_COLUMN = 2
# Two of Ctrl-C quit, and two of Esc open a menu, if they come closer together than this.
_KEY_GAP_S = 1.2
_WIND_DOWN_S = 1.0
_LATE_HOOK_S = 1.0
_WATCH_S = 0.1
_GLANCE_S = 0.003


class _Turn:
    """What the hooks have said of one draft."""

    def __init__(self, drafting: Drafting, earlier_prompts: set[str]) -> None:
        self.drafting = drafting
        self.earlier_prompts = earlier_prompts
        self.text = DisplayedText(drafting)
        self.last_message: str | None = None
        self.succeeded_calls: set[str] = set()

    def record(self, hook: Hook) -> None:
        match hook.hook_event_name:
            case "MessageDisplay":
                self.text.add(hook)
            case "PostToolUse":
                self.succeeded_calls.add(hook.tool_use_id)
            case "PostToolBatch":
                # Only this hook has each result as the model gets it.
                for call in hook.tool_calls:
                    worked = call.tool_use_id in self.succeeded_calls
                    self.drafting.end_tool(call.tool_use_id, "ok" if worked else "error", _as_text(call.tool_response))
                self.text.tools_ended()
            case "Stop":
                self.last_message = hook.last_assistant_message
            case "StopFailure":
                self.drafting.failure = f"{hook.last_assistant_message} ({hook.error})"
                self.drafting.end()
        if self.last_message is not None and self.text.has_reached(self.last_message):
            self.drafting.end()


class ClaudeAgent(HarnessAgent):
    release = CLAUDE
    drops_unanswered = True

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._config = setup.folder / "config"
        self._ready_file = setup.folder / "ready"
        self._usage = UsageReader()
        self._turn: _Turn | None = None
        self._prompts: set[str] = set()
        self._submitted_at = 0.0
        self._stopped_at = 0.0
        self._pressed_at: dict[str, float] = {}

    async def _prepare(self, instructions: Path) -> tuple[list[str], dict[str, str]]:
        listener = HookListener(self._handle)
        self._cleanup.push_async_callback(listener.close)
        self._cleanup.push_async_callback(self._usage.close)
        # Claude Code opens a socket of its own there, which needs a short path.
        runtime = private_folder(self._setup.sockets / f"{self._setup.name}.run")
        self._cleanup.callback(shutil.rmtree, runtime, ignore_errors=True)
        settings = claude_config.write(self._config, self._workspace, self._access, listener, self._ready_file)
        arguments = claude_config.arguments(settings, instructions, self._access)
        return arguments, claude_config.variables(self._config, runtime, self._access)

    async def _await_ready(self) -> None:
        while not (self._ready_file.exists() and read_status(self._config)):
            await asyncio.sleep(0.02)

    async def _deliver(self, drafting: Drafting) -> None:
        while not drafting.accepted:
            await self._halt()
            self._turn = _Turn(drafting, set(self._prompts))
            pieces = map(Paste, _split(drafting.line))
            drafting.judged.clear()
            # Backspace leaves shell mode, the one state that has the cursor where an empty box has it.
            if await self._pane.send(Key("BSpace"), *pieces, Key("Enter"), if_column=_EMPTY_BOX_COLUMN):
                await drafting.judged.wait()
            else:
                await self._press("C-c")  # Clears the box, or closes a menu.
                await asyncio.sleep(_WATCH_S)

    async def _await_end(self, drafting: Drafting) -> None:
        assert self._turn
        over_at = None
        while not drafting.ended.is_set():
            if self._turn.last_message is not None or self._is_idle():
                over_at = over_at or time.monotonic()
                if time.monotonic() - over_at > _LATE_HOOK_S:
                    drafting.interrupted = self._turn.last_message is None
                    self._turn.text.finish(self._turn.last_message or "")
                    drafting.end()
            with suppress(TimeoutError):
                await asyncio.wait_for(drafting.ended.wait(), _WATCH_S)
        self._usage.follow()

    async def _halt(self) -> None:
        while not self._is_idle():
            status = read_status(self._config)
            if status and not status.idle and time.time() - self._stopped_at > _WIND_DOWN_S:
                await self._press("Escape")
            await asyncio.sleep(_GLANCE_S)
        if self._drafting and self._drafting.running:
            self._drafting.end()
            self._usage.follow()

    def _is_idle(self) -> bool:
        """For a moment after a prompt is submitted, the status is still the idle from before it."""
        status = read_status(self._config)
        if status is None or not status.idle:
            return False
        return status.since > self._submitted_at or time.time() - self._submitted_at > 3 * _LATE_HOOK_S

    async def _press(self, key: str) -> None:
        """Does nothing if the same key was pressed too recently."""
        if time.monotonic() - self._pressed_at.get(key, -_KEY_GAP_S) >= _KEY_GAP_S:
            self._pressed_at[key] = time.monotonic()
            await self._pane.send(Key(key))
            self._pressed_at[key] = time.monotonic()

    def _handle(self, hook: Hook) -> Reply:
        if hook.hook_event_name == "UserPromptSubmit":
            return self._submit(hook)
        self._prompts.add(hook.prompt_id)
        if hook.hook_event_name in ("Stop", "StopFailure"):
            self._stopped_at = time.time()
        turn = self._turn
        if turn and (not turn.drafting.running or hook.prompt_id in turn.earlier_prompts):
            turn = None
        if turn:
            self._usage.expect(hook.transcript_path, hook.prompt_id, turn.drafting.report)
            # Claude Code turns some calls down before any hook has heard of them.
            for call in hook.tool_calls:
                if call.tool_use_id not in turn.drafting.calls:
                    self._gate(turn.drafting, call.tool_use_id, call.tool_name, call.tool_input)
            turn.record(hook)
        if hook.hook_event_name != "PreToolUse":
            return {}
        refusal = self._gate(turn.drafting if turn else None, hook.tool_use_id, hook.tool_name, hook.tool_input)
        verdict: Reply = {
            "permissionDecision": "deny" if refusal else "allow",
            "permissionDecisionReason": refusal or "",
        }
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **verdict}}

    def _submit(self, hook: Hook) -> Reply:
        if refusal := self._admit(hook.prompt):
            return {"decision": "block", "reason": refusal}
        self._prompts.add(hook.prompt_id)
        self._submitted_at, self._stopped_at = time.time(), 0.0
        return {}


def _split(line: str) -> list[str]:
    """Claude Code counts in UTF-16, where an emoji is two."""
    size = _PIECE if max(line) <= "\uffff" else _PIECE // 2
    return [line[at : at + size] for at in range(0, len(line), size)]


def _as_text(response: JsonValue) -> str:
    return response if isinstance(response, str) else json.dumps(response, ensure_ascii=False)
