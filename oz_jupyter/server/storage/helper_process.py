"""Runs one long job in a process of its own. On a thread, it would keep Python's lock from every live session."""

import asyncio
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import ParamSpec, TypeVar, cast

from oz_jupyter.core.errors import OzError

P = ParamSpec("P")
T = TypeVar("T")


async def in_helper_process(job: Callable[P, T], *arguments: P.args, **named: P.kwargs) -> T:
    """Return the job's result, or raise its `OzError`. If this is cancelled, the process has ended by then."""
    # Not multiprocessing, which would run a researcher's own script a second time.
    command, path = [sys.executable, "-P", "-m", __name__], {"PYTHONPATH": os.pathsep.join(sys.path)}
    process = await asyncio.create_subprocess_exec(
        *command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | path, start_new_session=True
    )
    assert process.stdin and process.stdout
    try:
        process.stdin.write(pickle.dumps((os.getpid(), job, arguments, named)))
        answer = await process.stdout.read()
    except BaseException:
        with suppress(ProcessLookupError):
            process.kill()
        raise
    finally:
        await process.wait()
    if not answer:
        raise OzError("Oz's helper process stopped early. The server's log has the details.")
    if isinstance(result := pickle.loads(answer), OzError):
        raise result
    return cast(T, result)


def _end_with_input() -> None:
    os.read(0, 1)
    os._exit(1)


def _main() -> None:
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    if hasattr(os, "nice"):
        os.nice(10)
    parent, job, arguments, named = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_input, daemon=True).start()
    if sys.platform != "win32" and os.getppid() != parent:  # Its engine was killed while this process started.
        return
    try:
        result = job(*arguments, **named)
    except OzError as error:
        result = error
    answers.write(pickle.dumps(result))
    answers.flush()
    os._exit(0)


if __name__ == "__main__":
    _main()
