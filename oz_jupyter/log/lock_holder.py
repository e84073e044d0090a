"""A small process that keeps a log open, so that other programs can see that it is in use.

On POSIX a process loses all its locks on a file whenever it closes any handle to it. Jupyter does that when somebody
downloads the log, and a script when it copies the folder. The next SQLite client would then think itself alone, and
delete or truncate the journal under the engine. This process's locks are out of reach of that.
"""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_KEEP = """
import sqlite3, sys
db = sqlite3.connect(sys.argv[1], uri=True)
db.execute("SELECT id FROM study").fetchall()
print(flush=True)
sys.stdin.read()
"""


@contextmanager
def holding_locks(path: Path) -> Iterator[None]:
    command = [sys.executable, "-I", "-S", "-c", _KEEP, f"{path.as_uri()}?mode=ro"]
    # Its own session, out of the way of Ctrl+C. If the engine is killed, it ends with its input.
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True) as holder:
        try:
            if not (holder.stdout and holder.stdout.readline()):
                raise OSError(0, "a second process could not open its log")
            yield
        finally:
            holder.kill()
