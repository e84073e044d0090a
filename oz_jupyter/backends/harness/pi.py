"""The adapter for pi. Its extension, `pi_extension.js`, reports over a Unix socket."""

import asyncio
import json
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, JsonValue

from oz_jupyter.backends.contract import AgentGoneError, Setup, Usage
from oz_jupyter.backends.harness.access import KEY_VARIABLE
from oz_jupyter.backends.harness.agent import HarnessAgent
from oz_jupyter.backends.harness.drafting import Drafting
from oz_jupyter.backends.harness.login import login_file
from oz_jupyter.backends.harness.releases import PI
from oz_jupyter.files.home import private_folder
from oz_jupyter.runner.pane import Key, Paste

_LONGEST_LINE = 2**27
_ABORT_AGAIN_S = 0.1
# Once for the input box, and again for menus within menus.
_CLEAR = [Key("F9")] * 3
_SETTINGS = {
    "quietStartup": True,
    "doubleEscapeAction": "none",
    "cacheWarming": "off",
    # A participant is waiting, so the operator should hear of a failure within seconds.
    "retry": {"maxRetries": 2, "baseDelayMs": 500},
}
_KEYS = {"tui.select.cancel": ["escape", "ctrl+c", "f9"], "app.suspend": []}
_NOTHING_OF_THE_USERS = (
    *("--offline", "--no-approve", "--no-extensions", "--no-skills", "--no-prompt-templates", "--no-themes"),
    "--no-context-files",
)


class _Event(BaseModel):
    kind: Literal["ready", "input", "unstarted", "text", "message", "tool_start", "tool_call", "tool_end", "settled"]
    question: int | None = None
    ok: bool = True
    text: str = ""
    error: str | None = None
    call: str = ""
    tool: str = ""
    arguments: JsonValue = None
    model: str | None = None
    input_tokens: int = 0
    output_tokens: int = 0


class PiAgent(HarnessAgent):
    release = PI

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._writer: asyncio.StreamWriter | None = None
        self._listening: asyncio.Task[None] | None = None
        self._ready = asyncio.Event()
        self._has_model = False
        self._idle = asyncio.Event()
        self._idle.set()

    async def _prepare(self, instructions: Path) -> tuple[list[str], dict[str, str]]:
        socket = self._setup.sockets / f"{self._setup.name}.sock"
        server = await asyncio.start_unix_server(self._listen, socket, limit=_LONGEST_LINE)
        self._cleanup.callback(socket.unlink, missing_ok=True)
        self._cleanup.callback(server.close)
        self._cleanup.push_async_callback(self._hang_up)
        config = private_folder(self._setup.folder / "config")
        arguments = [*_NOTHING_OF_THE_USERS, "--extension", str(Path(__file__).with_name("pi_extension.js"))]
        # grep and find are left out, since pi would have to download a program for each.
        arguments += ["--tools", "read,write,edit,ls,bash", "--append-system-prompt", str(instructions)]
        arguments += ["--session-dir", str(self._setup.folder / "transcripts")]
        variables = {
            "PI_CODING_AGENT_DIR": str(config),
            "PI_TELEMETRY": "0",
            "NODE_COMPILE_CACHE": str(PI.folder / "compile-cache"),
            "OZ_SOCKET": str(socket),
        }
        access = self._access
        (config / "settings.json").write_text(json.dumps(_SETTINGS))
        (config / "keybindings.json").write_text(json.dumps(_KEYS))
        if access.url:
            variables |= {"OZ_MODEL_URL": access.url, "OZ_MODEL": access.model or ""}
        elif access.model:
            arguments += ["--model", access.model]
        if access.key is None:
            # pi locks the file behind a link and rewrites it in place, so agents share a renewed token.
            (config / "auth.json").symlink_to(login_file(PI))
        elif access.url:
            variables[KEY_VARIABLE] = access.key
        elif access.model and "/" in access.model:
            variables |= {KEY_VARIABLE: access.key, "OZ_PROVIDER": access.model.partition("/")[0]}
        else:
            variables = {str(access.key_env): access.key} | variables
        return arguments, variables

    async def _await_ready(self) -> None:
        await self._ready.wait()
        if not self._has_model:
            cure = (
                f"so that it knows whose key {self._access.key_env} is" if self._access.key else "or run: oz login pi"
            )
            raise AgentGoneError(f'pi has no model that it may use. Write model as "vendor/model", {cure}')

    async def _deliver(self, drafting: Drafting) -> None:
        while not drafting.accepted:
            await self._halt()
            drafting.judged.clear()
            # One piece: pi puts a space before a paste that looks like a path.
            await self._pane.send(*_CLEAR, Paste(drafting.line), Key("Enter"))
            await drafting.judged.wait()

    async def _await_end(self, drafting: Drafting) -> None:
        await drafting.ended.wait()

    async def _halt(self) -> None:
        # Repeated, since an abort does nothing in the moment before a run begins.
        while not self._idle.is_set():
            self._write({"abort": True})
            with suppress(TimeoutError):
                await asyncio.wait_for(self._idle.wait(), _ABORT_AGAIN_S)

    async def _listen(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if self._writer:
            writer.close()
            return
        self._writer, self._listening = writer, asyncio.current_task()
        try:
            with suppress(OSError):
                while (line := await reader.readline()).endswith(b"\n"):
                    event = _Event.model_validate_json(line)
                    refusal = self._handle(event)
                    if event.question is not None:
                        self._write({"question": event.question, "refusal": refusal})
        finally:
            writer.close()
            self._broken.set()

    async def _hang_up(self) -> None:
        if self._writer and self._listening:
            self._writer.transport.abort()
            await asyncio.wait([self._listening])

    def _write(self, message: JsonValue) -> None:
        if self._writer and not self._writer.is_closing():
            self._writer.write(json.dumps(message).encode() + b"\n")

    def _handle(self, event: _Event) -> str | None:
        drafting = self._drafting if self._drafting and self._drafting.running else None
        match event.kind:
            case "ready":
                self._has_model = event.ok
                self._ready.set()
            case "input":
                refusal = self._admit(event.text)
                if refusal is None:
                    self._idle.clear()
                return refusal
            case "tool_call":
                return self._gate(drafting, event.call, event.tool, event.arguments)
            case "settled" | "unstarted":
                self._idle.set()
        if drafting:
            _record(drafting, event)
        return None


def _record(drafting: Drafting, event: _Event) -> None:
    match event.kind:
        case "text":
            drafting.add(event.text)
        case "message":
            if event.text.startswith(drafting.message):
                drafting.add(event.text[len(drafting.message) :])
            drafting.begin_message()
            # pi may yet try again, so only the last message's error counts.
            drafting.failure = event.error
            if event.input_tokens or event.output_tokens:
                drafting.report(Usage(event.input_tokens, event.output_tokens, event.model))
        case "tool_start":
            drafting.start_tool(event.call, event.tool, event.arguments)
        case "tool_end":
            drafting.end_tool(event.call, "ok" if event.ok else "error", event.text)
        case "unstarted":
            drafting.failure = "it did not call the model, which usually means that its login has run out."
            drafting.end()
        case "settled":
            drafting.interrupted = not event.ok
            drafting.end()
