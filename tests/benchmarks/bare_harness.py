"""A harness with nothing of Oz in a turn: a paste goes in, and one hook that does nothing marks the end."""

import asyncio
import json
import os
import time

from oz_jupyter.backends import envelope
from oz_jupyter.backends.contract import Setup
from oz_jupyter.backends.harness.claude import ClaudeAgent
from oz_jupyter.backends.harness.pi import PiAgent
from oz_jupyter.model.backend import Backend
from oz_jupyter.model.handover import Prompt
from oz_jupyter.runner.pane import Key, Paste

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
    """Mixed into an adapter, which starts the program just as Oz does, so that only the hooks differ."""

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
        extension = self._setup.folder / "bare.js"
        extension.write_text(PI_EXTENSION)
        arguments[arguments.index("--extension") + 1] = str(extension)
        model = {"id": "rehearsal", "contextWindow": 200000}
        provider = {"baseUrl": self._access.url, "api": "openai-completions", "apiKey": "dummy", "models": [model]}
        (self._setup.folder / "config" / "models.json").write_text(json.dumps({"providers": {"bare": provider}}))
        return arguments, variables

    def _handle(self, event):
        return self.turn_ended.set() if event.kind == "settled" else super()._handle(event)


class BareClaude(Bare, ClaudeAgent):
    """With an HTTP hook, the cheapest kind, since it starts no process."""

    async def _prepare(self, instructions):
        arguments, variables = await super()._prepare(instructions)
        path = self._config / "oz-settings.json"
        settings = json.loads(path.read_text())
        hooks = settings["hooks"]
        settings["hooks"] = {"SessionStart": hooks["SessionStart"], "Stop": self._stop_hook(hooks["Stop"])}
        path.write_text(json.dumps(settings))
        return arguments, variables

    def _stop_hook(self, over_http):
        return over_http

    def _handle(self, hook):
        self.turn_ended.set()
        return {}


class BareClaudeCommand(BareClaude):
    """With the usual kind of hook, a command: here a shell that writes one byte to a pipe."""

    def _stop_hook(self, over_http):
        pipe, loop = self._setup.folder / "ended", asyncio.get_running_loop()
        os.mkfifo(pipe)
        reader = os.open(pipe, os.O_RDWR | os.O_NONBLOCK)
        loop.add_reader(reader, lambda: os.read(reader, 1) and self.turn_ended.set())
        self._cleanup.callback(os.close, reader)
        self._cleanup.callback(loop.remove_reader, reader)
        return [{"hooks": [{"type": "command", "command": "/bin/sh", "args": ["-c", 'echo > "$0"', str(pipe)]}]}]


HOOKS = {"pi": {"extension": BarePi}, "claude": {"command": BareClaudeCommand, "HTTP": BareClaude}}


def bare_harnesses(kind, url, root, sockets):
    """One for each kind of hook that the harness has."""
    harnesses = {}
    for hook, harness in HOOKS[kind].items():
        workspace, folder = root / f"{kind}-{hook}-workspace", root / f"{kind}-{hook}-folder"
        workspace.mkdir()
        folder.mkdir()
        backend = Backend(name=kind, kind=kind, url=url)
        harnesses[hook] = harness(Setup(backend, "", workspace, folder, sockets, f"bare-{kind}-{hook}", print))
    return harnesses
