"""Plays the engine's part towards one agent, from a synchronous test."""

import asyncio
import secrets
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil

from oz_jupyter.backends.contract import Setup, Text, ToolEnd
from oz_jupyter.backends.harness.releases import RELEASES
from oz_jupyter.backends.registry import load_kind
from oz_jupyter.core.prompt import Prompt
from oz_jupyter.core.settings.backend import Backend
from oz_jupyter.core.tools import ToolResult
from oz_jupyter.runner.tmux import TmuxServer
from tests.processes import until


class Driver:
    """`allow` is an async function that answers for the operator, and `functions` run the application's `tools`."""

    def __init__(self, background, root, sockets, name, persona="", tools=(), functions=None, **backend):
        self._background = background
        self._task = None
        self.gone = []
        self.progress = []
        self.asides = []
        self.asked = []
        self.called = []
        self.allow = None
        self.functions = functions or {}
        self.tmux = TmuxServer(sockets)
        self.workspace, self.folder = root / "work space", root / name
        self.workspace.mkdir(parents=True, exist_ok=True)
        self.folder.mkdir(exist_ok=True)
        self.setup = Setup(
            backend=Backend(name="test", **backend),
            persona=persona,
            study=root,
            workspace=self.workspace,
            folder=self.folder,
            tools=tuple(tools),
            call_tool=self._call_tool,
            on_gone=self.gone.append,
            session="P01",
            sockets=sockets,
            name=name,
            permit=self._permit,
            notify=self.asides.append,
        )
        self.agent = load_kind(self.setup.backend.kind)(self.setup)

    async def _permit(self, action):
        if action.harmless:
            return None
        self.asked.append(action)
        return None if self.allow and await self.allow(action) else "This was not allowed."

    async def _call_tool(self, name, arguments):
        self.called.append((name, arguments))
        return ToolResult("ok", self.functions[name](**arguments))

    def start(self):
        self.version = self._background.run(self.agent.start())
        return self

    def restart(self, **changes):
        """Another agent for the same folder. The one before is left as it is."""
        self.setup = replace(self.setup, **changes)
        self.agent = load_kind(self.setup.backend.kind)(self.setup)
        return self.start()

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

    @property
    def family(self):
        """The pane's shell, and all that descends from it."""
        leader = psutil.Process(self.pid)
        return [leader, *leader.children(recursive=True)]

    @property
    def program(self):
        """On this computer, the process of the harness itself: the supervisor's child that has the terminal."""
        started = psutil.Process(self.pid).children()[0].children()  # With any orphans, which come later.
        return min((child for child in started if child.terminal()), key=psutil.Process.create_time)

    def shell(self, command):
        """Has the model run a command, and returns how that ended."""
        self.draft(f"[[shell {command}]]")
        return self.reported(ToolEnd)[-1]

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


async def always(action):
    """An operator who allows everything."""
    return True


def freeze(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):  # A harness has short-lived children.
            process.suspend()


def ended(processes):
    def is_over(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(is_over, processes))


class Sleeper:
    """A command that never ends by itself, and that can be found again in any place."""

    def __init__(self):
        self._words = ["sleep", f"600.{secrets.randbelow(10**9)}"]
        self.command = " ".join(self._words)
        # It returns only when the other has left its group, which a harness may end at once.
        leaving = f"setsid sh -c 'touch left; exec {self.command}' >/dev/null 2>&1 &"
        self.detached = f"({leaving}); until test -e left; do sleep 0.01; done; rm left"

    def running(self):
        return [each for each in psutil.process_iter(["cmdline"]) if each.info["cmdline"] == self._words]


def install_broken(kind, script):
    """In place of the harness, in a test that does without `harnesses`."""
    release = RELEASES[kind]
    release.folder.mkdir(parents=True)
    for path in map(Path, release.command_in(release.folder)):
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
