"""The adapter for pi. Its extension, `extension.js`, reports over a Unix socket."""

import asyncio
import json
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Literal

from pydantic import BaseModel, JsonValue

from oz_jupyter.backends.contract import AgentGoneError, Reasoning, Usage
from oz_jupyter.backends.harness.agent import HarnessAgent
from oz_jupyter.backends.harness.draft_builder import DraftBuilder
from oz_jupyter.backends.harness.pi import config as pi_config
from oz_jupyter.backends.harness.releases import PI
from oz_jupyter.runner.pane import Key, Paste

_ABORT_AGAIN_S = 0.1
# Once for the input box, and again for menus within menus.
_CLEAR = [Key("F9")] * 3


class _PiEvent(BaseModel):
    kind: Literal[
        "ready", "input", "unstarted", "thinking", "text", "message", "tool_start", "tool_call", "tool_end", "settled"
    ]
    question: int | None = None
    ok: bool = True
    idle: bool = False
    blind: bool = False
    """pi knows that its model takes no images, and would leave them out in silence."""
    text: str = ""
    error: str | None = None
    call: str = ""
    tool: str = ""
    arguments: JsonValue = None
    model: str | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None
    reasoning_tokens: int | None = None


class PiAgent(HarnessAgent):
    """Drives pi: pastes each message into its terminal, and follows the turn through Oz's extension."""

    release = PI

    async def _prepare(self, instructions: str) -> tuple[list[str], dict[str, str]]:
        self._writer: asyncio.StreamWriter | None = None
        self._hello: asyncio.Future[_PiEvent] = asyncio.get_running_loop().create_future()
        self._idle = asyncio.Event()
        socket = await self._environment.listen_unix("pi", self._listen)
        tools = await self._serve_tools()
        return await pi_config.write(
            self._environment, self._access, instructions, self._conversation.id, socket, tools
        )

    async def _transcripts(self) -> list[PurePosixPath]:
        folder = pi_config.transcripts(self._environment)
        return await self._environment.glob(folder, f"*{self._conversation.id}.jsonl")

    async def _await_ready(self) -> None:
        hello = await self._hello
        if hello.text != self._conversation.id:
            raise AgentGoneError("pi is in another conversation than the one that Oz began. Ask for another draft.")
        if not hello.ok:
            cure = (
                f"so that it knows whose key {self._access.key_env} is" if self._access.key else "or run: oz login pi"
            )
            raise AgentGoneError(f'pi has no model that it may use. Write model as "vendor/model", {cure}')

    async def _deliver(self, builder: DraftBuilder) -> None:
        while not builder.accepted:
            await self._halt()
            builder.judged.clear()
            # One piece: pi puts a space before a paste that looks like a path.
            await self._pane.send(*_CLEAR, Paste(builder.line), Key("Enter"))
            await builder.judged.wait()

    async def _halt(self) -> None:
        # Repeated, since an abort does nothing in the moment before a run begins.
        while not self._idle.is_set():
            self._write({"abort": True})
            with suppress(TimeoutError):
                await asyncio.wait_for(self._idle.wait(), _ABORT_AGAIN_S)

    async def _listen(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if self._writer:
            return
        self._writer, broken = writer, self._broken
        answering: set[asyncio.Task[None]] = set()
        try:
            while (line := await reader.readline()).endswith(b"\n"):
                event = _PiEvent.model_validate_json(line)
                if event.kind == "tool_call":
                    answering.add(task := asyncio.create_task(self._judge(self._running, event)))
                    task.add_done_callback(answering.discard)
                else:
                    self._handle(event)
        finally:
            broken.set()
            for task in answering:
                task.cancel()

    async def _judge(self, builder: DraftBuilder | None, event: _PiEvent) -> None:
        refusal = await self._gate(builder, event.call, event.tool, event.arguments)
        self._write({"question": event.question, "refusal": refusal})

    def _write(self, message: JsonValue) -> None:
        if self._writer and not self._writer.is_closing():
            self._writer.write(json.dumps(message).encode() + b"\n")

    def _handle(self, event: _PiEvent) -> None:
        match event.kind:
            case "ready" if not self._hello.done():
                self._hello.set_result(event)
            case "input":
                refusal = self._admit(event.text)
                if refusal is None:
                    self._idle.clear()
                images = self._running.images if self._running and refusal is None else ()
                if self._running and images and event.blind:
                    self._running.report_blind()
                shown: list[JsonValue] = [{"path": str(path), "mimeType": media_type} for path, media_type in images]
                self._write({"question": event.question, "refusal": refusal, "images": shown})
        if event.kind in ("settled", "unstarted") or event.idle:
            self._idle.set()
        if builder := self._running:
            _record(builder, event)


def _record(builder: DraftBuilder, event: _PiEvent) -> None:
    match event.kind:
        case "thinking":
            builder.report(Reasoning())
        case "text":
            builder.add(event.text)
        case "message":
            if event.text.startswith(builder.message):
                builder.add(event.text[len(builder.message) :])
            builder.begin_message()
            # pi may yet try again, so only the last message's error counts.
            builder.failure = event.error
            if event.input_tokens or event.output_tokens or event.error is None:
                # pi says 0 for a count that the server left out.
                details = event.model_dump(include={"cached_tokens", "cache_write_tokens", "reasoning_tokens"})
                details = {name: count or None for name, count in details.items()}
                builder.report(Usage(event.input_tokens or None, event.output_tokens or None, event.model, **details))
        case "tool_start":
            builder.start_tool(event.call, event.tool, event.arguments)
        case "tool_end":
            builder.end_tool(event.call, "ok" if event.ok else "error", event.text)
        case "unstarted":
            builder.failure = "it did not call the model, which usually means that its login has run out."
            builder.end()
        case "settled":
            builder.interrupted = not event.ok
            builder.end()
