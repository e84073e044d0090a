"""The processes of one agent: starting them, noticing that one has ended, and leaving none behind."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

_PR_SET_CHILD_SUBREAPER = 36
_OUTPUT_BYTES = 2**16
_RUN_S = 60
_SWEEP_S = 2


class _Child:
    def __init__(self, process: subprocess.Popen[bytes], output: IO[bytes] | None, essential: bool) -> None:
        self.process = process
        self.output = output
        self.essential = essential
        self.ended = threading.Event()

    def last_output(self) -> str:
        if self.output is None:
            return ""
        self.output.seek(max(self.output.seek(0, os.SEEK_END) - _OUTPUT_BYTES, 0))
        return self.output.read().decode(errors="replace")


class ProcessTree:
    """Starts an agent's processes, and ends them with all their descendants."""

    def __init__(self, workspace: str) -> None:
        self._workspace = workspace
        self._children: dict[int, _Child] = {}
        self._lock = threading.Lock()
        self.code: int | None = None
        """How the first process ended that the agent cannot do without."""
        if sys.platform == "linux":
            # A process that detaches itself then stays our descendant. Other systems lose sight of it.
            with suppress(ImportError, OSError, AttributeError):
                import ctypes

                ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)

    def start(self, command: list[str], variables: dict[str, str], foreground: bool) -> None:
        try:
            self._start(command, variables, foreground, essential=True)
        except OSError as error:
            raise OSError(f"{command[0]} could not be started: {error.strerror}") from None

    def run(self, command: list[str], variables: dict[str, str]) -> tuple[int, str]:
        child = self._start(command, variables, foreground=False, essential=False)
        if not child.ended.wait(_RUN_S):
            _signal(child.process.pid, signal.SIGKILL)
            child.ended.wait()
        return child.process.returncode, child.last_output()

    def reap(self) -> None:
        with self._lock, suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                pid, status = ended
                if child := self._children.pop(pid, None):
                    code = 128 + os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)
                    child.process.returncode = code
                    child.ended.set()
                    if child.essential and self.code is None:
                        self.code = code
                        with suppress(OSError):
                            os.write(2, child.last_output()[-2000:].encode())

    def end(self, grace_s: float) -> None:
        # Before any parent goes, since on some systems its children could not be found afterwards.
        known = _descendants()
        self.code = self.code or 0
        for pid in list(self._children):
            _signal(pid, signal.SIGTERM)
        deadline = time.monotonic() + grace_s
        while self._children and time.monotonic() < deadline:
            time.sleep(0.01)
            self.reap()
        self._lock.acquire()  # For good: nothing more may start.
        deadline = time.monotonic() + _SWEEP_S
        left = _descendants() | (set() if sys.platform == "linux" else known) | set(self._children)
        while left and time.monotonic() < deadline:
            for pid in left:
                _signal(pid, signal.SIGKILL)
            time.sleep(0.01)
            with suppress(ChildProcessError):
                while os.waitpid(-1, os.WNOHANG)[0]:
                    pass
            left = _descendants()

    def _start(self, command: list[str], variables: dict[str, str], foreground: bool, essential: bool) -> _Child:
        output = None if foreground else tempfile.TemporaryFile()  # noqa: SIM115
        with self._lock:
            process = subprocess.Popen(
                command,
                env=variables,
                cwd=self._workspace,
                stdin=None if foreground else subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=not foreground,
            )
            child = self._children[process.pid] = _Child(process, output, essential)
        return child


def _signal(pid: int, number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.kill(pid, number)


def _descendants() -> set[int]:
    parents, found = _parents(), {os.getpid()}
    while more := {pid for pid, parent in parents.items() if parent in found} - found:
        found |= more
    return found - {os.getpid()}


def _parents() -> dict[int, int]:
    parents = {}
    if sys.platform == "linux":  # A small system has no ps.
        for path in Path("/proc").iterdir():
            with suppress(OSError, ValueError, IndexError):
                pid = int(path.name)
                parents[pid] = int((path / "stat").read_bytes().rpartition(b")")[2].split()[1])
        return parents
    with subprocess.Popen(["/bin/ps", "-A", "-o", "pid=", "-o", "ppid="], stdout=subprocess.PIPE) as listing:
        rows = [line.split() for line in listing.communicate()[0].splitlines()]
    return {int(pid): int(parent) for pid, parent in rows if int(pid) != listing.pid}
