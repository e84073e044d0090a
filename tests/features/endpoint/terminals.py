"""A real client in a terminal of its own, started by `oz connect` with a fresh home and nothing of the user's."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.processes import OZ, until

READY = {"claude": "for shortcuts", "codex": "for shortcuts", "pi": "(auto)"}
# What each shows when it asks before a tool runs. Enter allows it.
ASKING = ("Do you want to", "Would you like to")


def scrubbed(home, *paths):
    home.mkdir(exist_ok=True)
    return {
        "HOME": str(home),
        "OZ_HOME": os.environ["OZ_HOME"],
        "PATH": os.pathsep.join([*map(str, paths), os.defpath]),
        "LANG": "C.UTF-8",
        "TERM": "xterm-256color",
    }


class Terminal:
    def __init__(self, client, endpoint, scratch, *options):
        self.work = scratch / "work"
        self.work.mkdir(exist_ok=True)
        self.sockets = Path(tempfile.mkdtemp(prefix="oz-test-"))  # A socket's path must be short.
        self.environment = scrubbed(scratch / "home") | {"OZ_KEY": str(endpoint.key)}
        self.program, self.client = shutil.which("tmux"), client
        command = [OZ, "connect", client, "--url", str(endpoint.url), "--start", *options]
        self.tmux("new-session", "-d", "-x", "140", "-y", "60", "-c", str(self.work), *command)

    def __enter__(self):
        return self

    def __exit__(self, kind, *error):
        if kind:
            print(self.screen())
        self.tmux("kill-server")
        shutil.rmtree(self.sockets)
        until(lambda: not list(Path(self.environment["HOME"]).glob(".assistant-*")))

    def tmux(self, *arguments):
        command = [self.program, "-f", os.devnull, "-S", str(self.sockets / "tmux"), *arguments]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True).stdout

    def screen(self):
        return self.tmux("capture-pane", "-p", "-J", "-S", "-200")

    def shows(self, text, timeout=60):
        until(lambda: text in self.screen(), timeout)

    def ready(self):
        self.shows(READY[self.client])
        return self

    def say(self, text):
        """Pasted, since a client takes an Enter that follows fast typing for a new line."""
        self.tmux("set-buffer", text)
        self.tmux("paste-buffer", "-p", "-d")
        self.shows(text)
        self.tmux("send-keys", "Enter")

    def allow_until(self, done):
        def step():
            if any(words in self.tmux("capture-pane", "-p") for words in ASKING):
                self.tmux("send-keys", "Enter")
            return done()

        until(step, 60)
