"""A harness with nothing of Oz in a turn: a paste goes in, and one hook that does nothing marks the end."""

import asyncio
import json
import os
import shlex
import time
from contextlib import closing
from unittest.mock import AsyncMock, patch

from oz_jupyter.backends import envelope
from oz_jupyter.backends.harness.claude import config as claude_config
from oz_jupyter.backends.harness.claude import hooks as claude_hooks
from oz_jupyter.backends.harness.claude.agent import ClaudeAgent
from oz_jupyter.backends.harness.codex import thread as codex_thread
from oz_jupyter.backends.harness.codex.agent import CodexAgent
from oz_jupyter.backends.harness.pi.agent import PiAgent
from oz_jupyter.core.prompt import Prompt
from oz_jupyter.runner.pane import Key, Paste
from tests.backends.driver import Driver

PI_EXTENSION = """
import net from "node:net";
export default function (pi) {
  const socket = net.connect(process.env.OZ_SOCKET);
  const tell = (kind) => void socket.write(JSON.stringify({ kind }) + "\\n");
  pi.on("session_start", () => tell("ready"));
  pi.on("agent_settled", () => tell("settled"));
}
"""


class Bare:
    """Mixed into an adapter, which starts the program just as Oz does. Its one hook passes no supervisor."""

    async def time_turn(self, message):
        line = envelope.seal(Prompt(message))
        self.turn_ended = asyncio.Event()
        began = time.perf_counter()
        await self._pane.send(Paste(line), Key("Enter"))
        await asyncio.wait_for(self.turn_ended.wait(), 60)
        return time.perf_counter() - began


class BarePi(Bare, PiAgent):
    async def _prepare(self, instructions):
        arguments, variables = await super()._prepare(instructions)
        environment, self.turn_ended = self._environment, asyncio.Event()
        await environment.write(environment.folder / "oz.js", PI_EXTENSION)
        model = {"id": "rehearsal", "contextWindow": 200000}
        provider = {"baseUrl": self._access.url, "api": "openai-completions", "apiKey": "dummy", "models": [model]}
        await environment.write(
            environment.folder / "config" / "models.json", json.dumps({"providers": {"bare": provider}})
        )
        server = await asyncio.start_unix_server(self._hear, socket := str(environment.runtime / "bare"))
        self._cleanup.callback(server.close)
        return arguments, variables | {"OZ_SOCKET": socket}

    async def _hear(self, reader, writer):
        with closing(writer):
            while await reader.readline():
                self.turn_ended.set()

    async def _await_ready(self):
        await self.turn_ended.wait()


class BareClaude(Bare, ClaudeAgent):
    """With an HTTP hook, the cheapest kind, since it starts no process."""

    async def _prepare(self, instructions):
        arguments, variables = await super()._prepare(instructions)
        path = claude_config.folder(self._environment) / "oz-settings.json"
        settings = json.loads(await self._environment.read(path))
        settings["hooks"] = {"SessionStart": settings["hooks"]["SessionStart"], "Stop": [{"hooks": [self._hook()]}]}
        await self._environment.write(path, json.dumps(settings))
        return arguments, variables

    def _hook(self):
        listener = claude_hooks.listen(self._handle, "bare")
        self._cleanup.push_async_callback(listener.close)
        return {"type": "http", "url": f"{listener.url}/bare"}

    async def _handle(self, hook):
        self.turn_ended.set()
        return {}


class BareClaudeCommand(BareClaude):
    """With the usual kind of hook, a command: here a shell that writes one byte to a pipe."""

    def _hook(self):
        pipe, loop = self._setup.folder / "ended", asyncio.get_running_loop()
        os.mkfifo(pipe)
        reader = os.open(pipe, os.O_RDWR | os.O_NONBLOCK)
        loop.add_reader(reader, lambda: os.read(reader, 1) and self.turn_ended.set())
        self._cleanup.callback(os.close, reader)
        self._cleanup.callback(loop.remove_reader, reader)
        return {"type": "command", "command": "/bin/sh", "args": ["-c", 'echo > "$0"', str(pipe)]}


class BareCodex(Bare, CodexAgent):
    """With a command for its hook, a shell that writes one byte to a pipe."""

    async def _prepare(self, instructions):
        with patch.object(codex_thread, "check_hooks", AsyncMock()):
            prepared = await super()._prepare(instructions)
        await self._server.close()
        return prepared

    async def _configure(self, *arguments):
        await super()._configure(*arguments)
        hook = BareClaudeCommand._hook(self)
        command = json.dumps(shlex.join([hook["command"], *hook["args"]]))
        path = self._environment.folder / "codex" / "config.toml"
        kept = [
            line for line in (await self._environment.read(path)).decode().splitlines() if not line.startswith("hooks ")
        ]
        stop = f'hooks = {{Stop = [{{hooks = [{{type = "command", command = {command}}}]}}]}}'
        await self._environment.write(path, "\n".join([*kept, stop]))


HOOKS = {
    "pi": {"extension": BarePi},
    "claude": {"command": BareClaudeCommand, "HTTP": BareClaude},
    "codex": {"command": BareCodex},
}


def bare_harnesses(kind, url, root, sockets):
    """One for each kind of hook that the harness has."""
    harnesses = {}
    for hook, harness in HOOKS[kind].items():
        driver = Driver(None, root / f"{kind}-{hook}", sockets, f"bare-{kind}-{hook}", kind=kind, url=url)
        harnesses[hook] = harness(driver.setup)
    return harnesses
