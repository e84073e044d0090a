"""Carries a shell's question to Oz, and one line back. A shell can open no socket, and Python is slow to start.

The shell makes two named pipes, named after its process, and writes that name to `calls`. One pipe would not do: a
child that is just being started has a copy of this end, and would pass for the shell.
"""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from .ports import Ports, in_thread


class Pipes:
    """Serves the named pipes through which a shell asks Oz a question."""

    def __init__(self, ports: Ports) -> None:
        self._ports = ports
        self._open: set[str] = set()

    def listen(self, name: str, folder: str, seconds: float) -> None:
        """Start serving pipes in a folder, also while Oz is away. A question that Oz is too slow for gets no line."""
        if name not in self._open:
            calls = Path(folder, "calls")
            calls.parent.mkdir(mode=0o700)
            os.mkfifo(calls, 0o600)
            self._open.add(name)
            # Also for writing, so that it does not end when a caller closes it.
            in_thread(self._accept, os.open(calls, os.O_RDWR), name, calls.parent, seconds)

    def _accept(self, descriptor: int, name: str, folder: Path, seconds: float) -> None:
        with os.fdopen(descriptor, "rb") as calls:
            for line in calls:
                with suppress(ValueError, RuntimeError):  # Not a number, or out of threads.
                    in_thread(self._carry, folder / str(int(line)), name, seconds)

    def _carry(self, pipe: Path, name: str, seconds: float) -> None:
        with suppress(OSError):
            question = pipe.read_bytes()
            pipe.unlink()
            with pipe.with_suffix(".answer").open("wb") as back:
                pipe.with_suffix(".answer").unlink()
                with self._ports.call_oz(port=name) as oz, oz.makefile("rb") as answer:
                    oz.settimeout(seconds)
                    oz.sendall(b"%d\n" % len(question) + question)
                    back.write(answer.readline())
