"""Runs a package manager, prints progress while it works, and quotes its output if it fails."""

import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from oz_jupyter.core.errors import OzError

PrintLine = Callable[[str], None]

_EVERY_S = 5
_LAST_LINES = 8


def download(
    what: str, command: Sequence[str], into: Path, say: PrintLine, variables: Mapping[str, str] | None
) -> None:
    began = time.monotonic()
    with subprocess.Popen(
        command,
        cwd=into,
        env=variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    ) as process:
        try:
            while (output := _finished(process)) is None:
                say(f"  still fetching {what} ({time.monotonic() - began:.0f} s)")
        finally:
            process.kill()
    if process.returncode:
        said = "\n".join(output.strip().splitlines()[-_LAST_LINES:])
        raise OzError(f"Could not fetch {what}. Check the network and the free disk space, then try again.\n{said}")


def _finished(process: subprocess.Popen[str]) -> str | None:
    try:
        return process.communicate(timeout=_EVERY_S)[0]
    except subprocess.TimeoutExpired:
        return None
