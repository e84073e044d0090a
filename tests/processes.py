"""Real `oz serve` and JupyterLab processes, and waiting for a condition."""

import os
import secrets
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import pytest

from oz_jupyter.files.home import StudyHome
from oz_jupyter.files.registry import read_record

OZ = str(Path(sys.executable).with_name("oz"))


def until(condition, timeout=30):
    """The condition's first true value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {timeout} s: {condition}"
        time.sleep(0.02)
    return value


def without_progress(printed):
    """What a script printed, less the line that a slow machine shows while Oz loads and opens a study."""
    lines = (line for line in printed.splitlines() if line.strip())
    return "".join(f"{line}\n" for line in lines if not line.startswith(("Loading Oz", "Opening the study")))


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def fetch(url, data=None, **headers):
    """The status and body, or status 0 if nothing listens."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with opener.open(urllib.request.Request(url, data, headers), timeout=20) as response:
            return response.status, response.read()
    except urllib.error.HTTPError as error:
        return error.code, error.read()
    except OSError:
        return 0, b""


class Process:
    """A server that can be killed and started again with the same command."""

    patience = 90

    def __init__(self, command, log, env=None, cwd=None):
        self.command, self.log, self.cwd = command, log, cwd
        self.env = {"PYTHONFAULTHANDLER": "1"} | (env or {})
        self.process = None

    def start(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self.command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=os.environ | self.env, cwd=self.cwd
            )
        until(lambda: self.process.poll() is not None or self.ready(), self.patience)
        assert self.process.poll() is None, self.output()
        return self

    def output(self):
        return self.log.read_text()

    def kill(self):
        self.process.send_signal(signal.SIGKILL)
        self.process.wait()

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.terminate()
            try:
                self.process.wait(30)
            except subprocess.TimeoutExpired:
                self.process.send_signal(signal.SIGABRT)  # With PYTHONFAULTHANDLER, it logs where it is.
                self.process.wait()
                # Jupyter never ends the anyio thread of a request that its own shutdown cut short.
                threads = self.output().partition("Fatal Python error")[2].split("\n\n")[1:-1]
                if not threads or not all("/anyio/" in each or " in _shutdown" in each for each in threads):
                    pytest.fail(f"It did not stop within 30 s. Its log ends:\n{self.output()[-6000:]}")


class Serve(Process):
    def __init__(self, folder, log, *flags, prefix=()):
        super().__init__([*prefix, OZ, "serve", str(folder), *flags], log)
        self.folder = folder

    def ready(self):
        record = read_record(StudyHome.of(self.folder))
        return record and record.control and record.control.pid == self.process.pid


class Lab(Process):
    """JupyterLab, or Notebook, with settings of its own. `url` ends in a slash, and `token` logs in."""

    def __init__(self, root, scratch, *flags, base_url="/", app="jupyterlab", python=sys.executable):
        self.root, self.token, port = root, secrets.token_hex(16), free_port()
        self.url = f"http://127.0.0.1:{port}{base_url}"
        self.settings = scratch / "config" / "lab" / "user-settings"
        root.mkdir(parents=True, exist_ok=True)
        scratch.mkdir(parents=True, exist_ok=True)
        options = {
            "ServerApp.port": port,
            "ServerApp.port_retries": 0,
            "ServerApp.base_url": base_url,
            "ServerApp.root_dir": root,
            "LabApp.expose_app_in_browser": True,
            "JupyterNotebookApp.expose_app_in_browser": True,
            "LabApp.news_url": "None",
            "LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
            "LabApp.extension_manager": "readonly",
        }
        command = [python, "-m", app, "--no-browser", "--allow-root", *flags]
        env = {f"JUPYTER_{name.upper()}_DIR": str(scratch / name) for name in ("config", "data", "runtime")}
        env |= {"JUPYTER_TOKEN": self.token, "IPYTHONDIR": str(scratch / "ipython")}
        super().__init__([*command, *(f"--{k}={v}" for k, v in options.items())], scratch / "lab.log", env, root)

    def ready(self):
        return fetch(f"{self.url}api/status?token={self.token}")[0] == 200


@pytest.fixture
def processes(oz_home):
    """Starts a process, and stops it when the test ends."""
    started = []

    def start(process):
        started.append(process)
        return process.start()

    yield start
    for process in started:
        process.stop()


@pytest.fixture
def serve(processes, tmp_path):
    return lambda folder, *flags, **options: processes(Serve(folder, tmp_path / "serve.log", *flags, **options))


@pytest.fixture
def jupyterlab(processes, tmp_path):
    return lambda *flags, **options: processes(Lab(tmp_path / "notebooks", tmp_path / "jupyter", *flags, **options))
