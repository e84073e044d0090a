"""The supervisor's main loop: answers Oz, reconnects after a restart, and ends with the program or its terminal."""

from __future__ import annotations

import json
import os
import select
import shutil
import signal
import socket
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from . import files, tree
from .pipes import Pipes
from .ports import Ports, in_thread
from .process_tree import ProcessTree

if TYPE_CHECKING:
    from collections.abc import Callable

_FIRST_CALL_S = 3.0
_FIRST_WORD_S = 60.0
_CALL_AGAIN_S = 0.2
_GRACE_S = 2.0


class Supervisor:
    """Carries out Oz's requests in the place, until the program ends or Oz has been away too long."""

    def __init__(self, link: str, runtime: str, workspace: str) -> None:
        self._runtime = runtime
        self._ports = Ports(Path(link))
        self._processes = ProcessTree(workspace)
        self._give_up_at = time.monotonic() + _FIRST_CALL_S
        self._trouble = ""
        self._grace_s: float | None = None
        """Set once it is time to end."""
        self._sending = threading.Lock()
        own = (files.write, files.symlink, files.make_folder, files.read, files.glob, files.remove, files.resolve)
        self._verbs: dict[str, Callable[..., object]] = {verb.__name__: verb for verb in (*own, *tree.VERBS)}
        self._verbs.update(listen=self._ports.listen, connect=self._ports.connect, which=files.which)
        self._verbs.update(answer_shell=Pipes(self._ports).listen)
        self._verbs.update(start=self._processes.start, run=self._processes.run, stay=self._stay, end=self._end)

    def serve(self) -> int:
        files.make_folder(self._runtime)
        woken, waking = os.pipe()
        os.set_blocking(waking, False)
        signal.set_wakeup_fd(waking)
        # Handled and not ignored, which children would inherit. Ctrl-C is the program's own business.
        for number in (signal.SIGCHLD, signal.SIGINT, signal.SIGQUIT):
            signal.signal(number, lambda *_: None)
        signal.signal(signal.SIGTERM, lambda *_: setattr(self, "_grace_s", self._grace_s or _GRACE_S / 2))
        signal.signal(signal.SIGHUP, lambda *_: setattr(self, "_grace_s", 0.0))
        in_thread(self._keep_calling)
        try:
            while self._grace_s is None and self._processes.code is None:
                if select.select([woken], [], [], 1)[0]:
                    os.read(woken, 4096)
                self._processes.reap()
                # A wrapper may keep a hang-up to itself, and an ssh link may die without one. Oz then deletes us.
                if not os.isatty(0) or not Path(sys.argv[0]).exists():
                    break
                if time.monotonic() > self._give_up_at:
                    print(f"Oz could not be reached from here. {self._trouble}", file=sys.stderr)
                    return 1
            return 128 + signal.SIGTERM if self._processes.code is None else self._processes.code
        finally:
            self._processes.end(self._grace_s or 0.0)
            shutil.rmtree(self._runtime, ignore_errors=True)

    def _stay(self, seconds: float) -> None:
        self._give_up_at = time.monotonic() + seconds

    def _end(self) -> None:
        self._grace_s = _GRACE_S
        os.kill(os.getpid(), signal.SIGTERM)

    def _keep_calling(self) -> None:
        about = {"python": sys.executable, "path": os.environ.get("PATH", os.defpath), "system": sys.platform}
        first = True
        while True:
            try:
                with self._ports.call_oz(about=about) as connection, connection.makefile("rb") as requests:
                    if first:
                        self._stay(_FIRST_WORD_S)
                    first = False
                    for line in requests:
                        in_thread(self._answer, connection, json.loads(line))
            except (OSError, ValueError) as error:
                self._trouble = str(error)
            time.sleep(_CALL_AGAIN_S)

    def _answer(self, connection: socket.socket, request: tuple[int, str, list[object]]) -> None:
        number, verb, arguments = request
        try:
            answer = [number, None, self._verbs[verb](*arguments)]
        except Exception as error:  # Whatever it is, Oz must not be left waiting.
            answer = [number, str(error) or repr(error), None]
        with self._sending, suppress(OSError):
            connection.sendall(json.dumps(answer).encode() + b"\n")


def main() -> None:
    os._exit(Supervisor(*sys.argv[1:]).serve())
