"""Plays the engine's part towards one agent, from a synchronous test."""

import asyncio

from oz_jupyter.backends.contract import Setup, Text
from oz_jupyter.backends.registry import create_agent
from oz_jupyter.model.handover import Prompt
from oz_jupyter.model.settings import Backend
from oz_jupyter.runner.tmux import TmuxServer
from tests.processes import until


class Driver:
    def __init__(self, background, root, sockets, name, persona="", **backend):
        self._background = background
        self._task = None
        self.gone = []
        self.progress = []
        self.tmux = TmuxServer(sockets)
        self.workspace, self.folder = root / "work space", root / name
        self.workspace.mkdir(parents=True, exist_ok=True)
        self.folder.mkdir()
        backend = Backend(name="test", **backend)
        self.setup = Setup(backend, persona, self.workspace, self.folder, sockets, name, self.gone.append)
        self.agent = create_agent(self.setup)

    def start(self):
        self.version = self._background.run(self.agent.start())
        return self

    def begin(self, text, **more):
        """Start a draft and return its future."""
        self.progress = []
        return self._background.submit(self._draft(Prompt(text, **more), self.progress.append))

    def draft(self, text, **more):
        draft = self.begin(text, **more).result(60)
        assert self.streamed == draft
        return draft

    def stop(self):
        self._background.run(self._stop())

    def close(self):
        self._background.run(self.agent.close())

    @property
    def streamed(self):
        return "".join(each.delta for each in self.reported(Text))

    def reported(self, kind):
        return [each for each in self.progress if isinstance(each, kind)]

    @property
    def pane(self):
        return self.tmux.run("list-panes", "-s", "-t", f"={self.setup.name}:", "-F", "#{pane_id}")[0]

    @property
    def pid(self):
        return int(self.tmux.run("display-message", "-p", "-t", self.pane, "#{pane_pid}")[0])

    def screen(self):
        return "\n".join(self.tmux.run("capture-pane", "-p", "-t", self.pane))

    def press(self, *keys):
        self.tmux.run("send-keys", "-t", self.pane, *keys)

    def type(self, text):
        """As someone attached would, waiting to see each word."""
        self.press("-l", text[0])
        self.press("-l", text[1:])
        until(lambda: text[1:] in self.screen())

    async def _draft(self, prompt, report):
        self._task = asyncio.current_task()
        return await self.agent.draft(prompt, report)

    async def _stop(self):
        self._task.cancel()
        await asyncio.wait([self._task])
        await self.agent.interrupt()
