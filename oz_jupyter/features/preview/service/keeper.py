"""Runs in the place, with any Python 3. Each caller gets one run of the server, which ends when it hangs up."""

import os
import resource
import select
import signal
import socket
import subprocess
import sys
from contextlib import suppress

_MOST_PROCESSES = 256
_LARGEST_FILE = 100 << 20


def main(address: str, memory_mb: str, command: str) -> None:
    """Serve callers in turn, so that a run has gone before the next one wants its port."""

    def cap() -> None:
        os.setsid()
        # Not the address space, of which Node reserves tens of gigabytes for WebAssembly.
        caps = {"DATA": int(memory_mb) << 20, "FSIZE": _LARGEST_FILE, "CORE": 0, "NPROC": _MOST_PROCESSES}
        for name, most in caps.items():
            with suppress(OSError, ValueError):  # The limit is lower already.
                resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (most, most))

    listener = socket.socket(socket.AF_UNIX)
    listener.bind(address)
    listener.listen(8)
    while True:
        with listener.accept()[0] as caller, suppress(OSError):
            caller.sendall(b"\n")
            out = caller.fileno()
            child = subprocess.Popen(["sh", "-c", command], stdout=out, stderr=out, preexec_fn=cap)
            while (code := child.poll()) is None and not select.select([caller], [], [], 0.05)[0]:
                pass
            with suppress(OSError):
                os.killpg(child.pid, signal.SIGKILL)
            child.wait()
            _await_group(child.pid)
            if code is not None:
                caller.sendall(f"\nThe server stopped with exit code {code if code >= 0 else 128 - code}.".encode())
            caller.shutdown(socket.SHUT_RDWR)


def _await_group(group: int) -> None:
    with suppress(OSError):
        for _ in range(200):
            os.killpg(group, 0)
            select.select([], [], [], 0.005)


if __name__ == "__main__":
    main(*sys.argv[1:])
