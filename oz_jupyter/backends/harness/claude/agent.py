"""The adapter for Claude Code."""

import asyncio
import re
import time
from collections import Counter
from contextlib import suppress
from pathlib import PurePosixPath

from oz_jupyter.backends.contract import AgentGoneError
from oz_jupyter.backends.harness.agent import HarnessAgent
from oz_jupyter.backends.harness.claude import calls as claude_calls
from oz_jupyter.backends.harness.claude import config as claude_config
from oz_jupyter.backends.harness.claude import hooks as claude_hooks
from oz_jupyter.backends.harness.claude.files import Status, StatusFile, UsageReader
from oz_jupyter.backends.harness.claude.hooks import Hook, HookReply
from oz_jupyter.backends.harness.claude.shell import Shell
from oz_jupyter.backends.harness.claude.turn import ClaudeTurn
from oz_jupyter.backends.harness.draft_builder import DraftBuilder
from oz_jupyter.backends.harness.releases import CLAUDE
from oz_jupyter.runner.pane import Key, Paste

# A longer paste is wrapped in a tag which tells the model that these may not be the user's words.
_PIECE = 700
_EMPTY_BOX_COLUMN = 2
# Shell mode has the cursor in that column too. Even a key that does nothing delays the turn.
_LEAVE_SHELL_MODE = Key("BSpace", undoes="!")
# Two of Ctrl-C quit, and two of Esc open a menu, if they come closer together than this.
_KEY_GAP_S = 1.2
_WIND_DOWN_S = 1.0
_LATE_HOOK_S = 1.0
_WATCH_S = 0.1
_GLANCE_S = 0.003
# What a pasted path becomes in the input box, once Claude Code has read that image.
_IMAGE_MARK = re.compile(r"\[Image\s+#(\d+)\]")
_IMAGE_MARKS = re.compile(r"( ?\[Image #\d+\] ?)+\Z")


class ClaudeAgent(HarnessAgent):
    """Drives Claude Code: pastes each message into its terminal, and follows the turn through hooks."""

    release = CLAUDE
    drops_unanswered = True

    async def _prepare(self, instructions: str) -> tuple[list[str], dict[str, str]]:
        environment, access = self._environment, self._access
        self._status = StatusFile(environment, claude_config.folder(environment))
        self._usage = UsageReader(environment)
        self._shell = Shell(environment)
        self._turn: ClaudeTurn | None = None
        self._following: asyncio.Task[None] | None = None
        self._prompts: set[str] = set()
        self._idle_since = self._stale_idle = 0.0
        self._submitted_at = self._stopped_at = float("-inf")
        self._pressed_at: dict[str, float] = {}
        listener = claude_hooks.listen(self._handle, environment.secret)
        self._cleanup.push_async_callback(listener.close)
        self._cleanup.push_async_callback(self._usage.close)
        self._cleanup.callback(self._stop_following)
        hooks = f"http://127.0.0.1:{await environment.forward('hooks', listener.port)}/{environment.secret}"
        tools = await self._serve_tools()
        if not environment.adopted:
            await self._status.remove_stale()
            await self._shell.install()
            await claude_config.write(environment, access, instructions, hooks, tools)
        arguments = claude_config.arguments(environment, access, self._conversation.id, resume=self.origin == "resumed")
        return arguments, claude_config.variables(environment, access, self._shell.path)

    async def _transcripts(self) -> list[PurePosixPath]:
        folder = claude_config.folder(self._environment)
        return await self._environment.glob(folder, f"projects/*/{self._conversation.id}.jsonl")

    async def _await_ready(self) -> None:
        ready_file = claude_config.ready_file(self._environment)
        while not (await self._environment.read(ready_file) and (status := await self._status.read())):
            await asyncio.sleep(0.02)
        if self._environment.adopted and status.conversation != self._conversation.id:
            raise AgentGoneError("Claude Code is in another conversation than the one that Oz began.")
        await self._tools.known()

    async def _deliver(self, builder: DraftBuilder) -> None:
        while not builder.accepted:
            await self._halt()
            pieces = map(Paste, _split(builder.line))
            builder.judged.clear()
            enter = () if builder.images else (Key("Enter"),)
            if await self._pane.send(_LEAVE_SHELL_MODE, *pieces, *enter, if_column=_EMPTY_BOX_COLUMN):
                if builder.images:
                    await self._submit_with_images(builder)
                await builder.judged.wait()
            else:
                await self._press("C-c")  # Clears the box, or closes a menu.
                await asyncio.sleep(_WATCH_S)

    async def _submit_with_images(self, builder: DraftBuilder) -> None:
        """Paste each image's path, as a person drops a file. An Enter before it has been read would leave it behind."""

        async def marks() -> Counter[str]:
            return Counter(_IMAGE_MARK.findall(await self._pane.last_output()))

        for image in builder.images:
            before = await marks()
            await self._pane.send(Paste(str(image.path)))
            while not await marks() - before:
                await asyncio.sleep(10 * _GLANCE_S)
        await self._pane.send(Key("Enter"))

    async def _await_end(self, builder: DraftBuilder) -> None:
        turn, over_at = self._turn, None
        assert turn
        while not builder.ended.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(builder.ended.wait(), _WATCH_S)
            if builder.running and (turn.last_message is not None or self._is_idle(await self._status.read())):
                over_at = over_at or time.monotonic()
                if builder.running and time.monotonic() - over_at > _LATE_HOOK_S:
                    builder.interrupted = turn.last_message is None
                    turn.text.finish(turn.last_message or "")
                    builder.end()
        self._usage.follow()

    async def _halt(self) -> None:
        while not self._is_idle(status := await self._status.read()):
            if status and not status.idle and time.monotonic() - self._stopped_at > _WIND_DOWN_S:
                await self._press("Escape")
            await asyncio.sleep(_GLANCE_S)
        if builder := self._running:
            builder.end()
            self._usage.follow()
        await self._shell.forget()

    def _is_idle(self, status: Status | None) -> bool:
        """Return whether Claude Code is idle. Just after a prompt is submitted, the status is still the old one."""
        if status is None or not status.idle:
            return False
        self._idle_since = status.since
        return status.since != self._stale_idle or time.monotonic() - self._submitted_at > 3 * _LATE_HOOK_S

    async def _press(self, key: str) -> None:
        """Press a key, unless the same key was pressed too recently."""
        if time.monotonic() - self._pressed_at.get(key, -_KEY_GAP_S) >= _KEY_GAP_S:
            self._pressed_at[key] = time.monotonic()
            await self._pane.send(Key(key))
            self._pressed_at[key] = time.monotonic()

    async def _handle(self, hook: Hook) -> HookReply:
        if hook.hook_event_name == "UserPromptSubmit":
            return await self._submit(hook)
        self._prompts.add(hook.prompt_id)
        if hook.hook_event_name in ("Stop", "StopFailure"):
            self._stopped_at = time.monotonic()
        turn = self._turn
        if turn and (not turn.builder.running or hook.prompt_id in turn.earlier_prompts):
            turn = None
        if turn:
            self._usage.expect(hook.transcript_path, hook.prompt_id, turn.builder.report)
            turn.record(hook)
        if hook.hook_event_name == "PostToolBatch":
            await self._shell.forget()
        return await self._judge(turn, hook) if hook.hook_event_name == "PreToolUse" else {}

    async def _judge(self, turn: ClaudeTurn | None, hook: Hook) -> HookReply:
        builder, action = turn.builder if turn else None, await claude_calls.describe(self._environment, hook)
        refusal = await self._gate(builder, hook.tool_use_id, hook.tool_name, hook.tool_input, action)
        verdict: HookReply = {
            "permissionDecision": "allow" if refusal is None else "deny",
            "permissionDecisionReason": refusal or "",
        }
        if refusal is None and hook.tool_name == "Bash" and isinstance(given := hook.tool_input, dict):
            verdict["updatedInput"] = given | {"command": await self._shell.allow(str(given.get("command")))}
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **verdict}}

    async def _submit(self, hook: Hook) -> HookReply:
        if refusal := self._admit(_IMAGE_MARKS.sub("", hook.prompt)):
            return {"decision": "block", "reason": refusal}
        assert self._running
        self._turn = ClaudeTurn(self._running, set(self._prompts))
        self._prompts.add(hook.prompt_id)
        self._stale_idle, self._submitted_at, self._stopped_at = self._idle_since, time.monotonic(), float("-inf")
        if self._running is self._typed:
            self._is_idle(await self._status.read())
            self._stale_idle = self._idle_since
            self._stop_following()
            self._following = asyncio.create_task(self._follow(self._turn.builder))
        return {}

    async def _follow(self, typed: DraftBuilder) -> None:
        with suppress(OSError):
            await self._await_end(typed)
            await self._shell.forget()

    def _stop_following(self) -> None:
        if self._following:
            self._following.cancel()


def _split(line: str) -> list[str]:
    """Cut a line into short pastes. Claude Code counts in UTF-16, where an emoji is two characters."""
    size = _PIECE if max(line) <= "\uffff" else _PIECE // 2
    return [line[at : at + size] for at in range(0, len(line), size)]
