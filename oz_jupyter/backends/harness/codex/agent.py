"""Codex: its app-server in the background, its terminal UI in the pane, and Oz as the server's second client.

Messages go to the server and not through the input box, so nothing on the screen can change or answer to them.
"""

import asyncio
from contextlib import suppress
from importlib.resources import files
from pathlib import PurePosixPath

from pydantic import JsonValue

from oz_jupyter.backends.harness import gate, mcp
from oz_jupyter.backends.harness.access import KEY_VARIABLE
from oz_jupyter.backends.harness.codex import thread as codex_thread
from oz_jupyter.backends.harness.codex import tools as codex_tools
from oz_jupyter.backends.harness.codex.calls import CodexCalls
from oz_jupyter.backends.harness.codex.config import configuration
from oz_jupyter.backends.harness.codex.server import AppServer, RefusedError
from oz_jupyter.backends.harness.codex.turns import TurnTracker
from oz_jupyter.backends.harness.draft_builder import DraftBuilder
from oz_jupyter.backends.harness.releases import CODEX
from oz_jupyter.core.storable import well_formed

_POLL_S = 0.03
_SCREEN_S = 10
_TIDYING_S = 2
_SCRIPT = "script.py"


class CodexAgent(CodexCalls):
    """Drives Codex through its app-server."""

    release = CODEX

    async def _prepare(self, instructions: str) -> tuple[list[str], dict[str, str]]:
        environment, instructions = self._environment, f"{codex_tools.GUIDE}\n\n{instructions}"
        self._turns = TurnTracker(self._setup.notify, self._call_soon, self._broken.set)
        self._server = AppServer(self._turns.take, self._on_request, self._broken.set)
        self._cleanup.push_async_callback(self._server.close)
        self._checked: bytes | None = None
        self._script = [environment.python, "-I", "-S", str(environment.runtime / _SCRIPT)]
        variables = {"CODEX_HOME": str(environment.folder / "codex")}
        address = environment.runtime / "codex.sock"
        hook = await environment.answer_shell("hook", self._on_hook, gate.HOOK_S)
        tools = await self._serve_tools() if self._takes_mcp else None
        servers = {mcp.SERVER: tools} if tools else {}
        if not environment.adopted:
            server_variables = variables | self._variables()
            server_variables |= {KEY_VARIABLE: self._access.key} if self._access.key else {}
            await self._configure(instructions, hook, servers)
            await environment.spawn(
                [*environment.command, "app-server", "--listen", f"unix://{address}"], server_variables
            )
        while not (await environment.resolve([str(address)]))[0].exists:
            await asyncio.sleep(_POLL_S)
        await self._server.open(await environment.forward_in("codex", address))
        if not environment.adopted:
            await codex_thread.trust_hooks(self._server, environment)
        if self.origin == "new":
            await codex_thread.start(self._server, self._turns, environment, self._own_tools)
        else:
            await codex_thread.resume(self._server, self._turns, self._conversation.id)
        self._conversation.id = self._turns.thread or ""
        told = environment.folder / "codex" / "instructions.md"
        if self.origin == "resumed" and await environment.read(told) != well_formed(instructions).encode():
            await codex_thread.instruct(self._server, self._turns, instructions)
        await environment.write(told, instructions)
        return ["resume", "--remote", f"unix://{address}", self._conversation.id], variables

    async def _configure(self, instructions: str, hook: str, servers: dict[str, str]) -> None:
        environment, access, home = self._environment, self._access, self._environment.folder / "codex"
        await environment.write(environment.runtime / _SCRIPT, (files(__package__) / _SCRIPT).read_text("utf-8"))
        await environment.write(
            home / "config.toml", configuration(access, instructions, environment.workspace, hook, servers)
        )
        await environment.remove(home, "auth.json")
        if access.login:
            await environment.symlink(home / "auth.json", access.login)

    async def _await_ready(self) -> None:
        """Wait briefly for the screen. Only the operator needs it, so an unfamiliar one holds nothing up."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_SCREEN_S):
                while not self._environment.adopted and codex_thread.NAME not in await self._pane.last_output():
                    await asyncio.sleep(_POLL_S)

    async def _transcripts(self) -> list[PurePosixPath]:
        folder = self._environment.folder / "codex" / "sessions"
        return await self._environment.glob(folder, f"**/*{self._conversation.id}*.jsonl")

    async def _deliver(self, builder: DraftBuilder) -> None:
        await self._check_hooks()
        # A prompt that is typed at the same instant is held back, and can take the message down with it.
        while not builder.accepted:
            await self._halt()
            self._turns.settled.clear()
            await codex_thread.say(self._server, self._turns, builder.line, builder.images)
            await self._turns.settled.wait()

    async def _check_hooks(self) -> None:
        """Check the hooks in force, and those on disk if the configuration has changed since the last message."""
        environment, server = self._environment, self._server
        configured, _ = await asyncio.gather(
            environment.read(environment.folder / "codex" / "config.toml"),
            codex_thread.check_hooks(server, threadId=self._turns.thread),
        )
        if configured != self._checked:
            await codex_thread.check_hooks(server, cwds=[str(environment.workspace)])
            self._checked = configured

    async def _halt(self) -> None:
        if self._turns.tidying:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._turns.idle.wait(), _TIDYING_S)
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
