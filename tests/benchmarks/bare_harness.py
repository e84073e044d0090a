"""A harness with nothing of Oz in a turn: a paste goes in, and one hook that does nothing marks the end."""

import asyncio
import json
import time

from oz_jupyter.backends import envelope
from oz_jupyter.backends.contract import Setup
from oz_jupyter.backends.harness.claude import ClaudeAgent
from oz_jupyter.backends.harness.pi import PiAgent
from oz_jupyter.model.handover import Prompt
from oz_jupyter.model.settings import Backend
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
    async def _prepare(self, instructions):
        arguments, variables = await super()._prepare(instructions)
        path = self._config / "oz-settings.json"
        settings = json.loads(path.read_text())
        settings["hooks"] = {event: settings["hooks"][event] for event in ("SessionStart", "Stop")}
        path.write_text(json.dumps(settings))
        return arguments, variables

    def _handle(self, hook):
        self.turn_ended.set()
        return {}


def bare_harness(kind, url, root, sockets):
    workspace, folder = root / f"{kind}-workspace", root / f"{kind}-folder"
    workspace.mkdir()
    folder.mkdir()
    setup = Setup(Backend(name=kind, kind=kind, url=url), "", workspace, folder, sockets, f"bare-{kind}", print)
    return {"pi": BarePi, "claude": BareClaude}[kind](setup)
