"""Finds a study's engine: the one that owns the folder, else this kernel's Jupyter server, else a new one here."""

import threading
import time
from pathlib import Path
from typing import TYPE_CHECKING

from oz_jupyter.client.connection import PATIENCE_S, Connection, jupyter_host, open_socket, recorded_host
from oz_jupyter.core.errors import OzError
from oz_jupyter.log.store import TakenError
from oz_jupyter.progress import progress
from oz_jupyter.server.storage.filing import UPDATING, prepare

if TYPE_CHECKING:
    from oz_jupyter.server.host import Host


@progress("Opening the study")
def attach(folder: Path) -> tuple[Connection, "Host | None"]:
    """Return a connection to the study's engine, and the host if this call started one."""
    prepare(folder)
    deadline = time.monotonic() + PATIENCE_S
    while time.monotonic() < deadline:
        host = None
        socket = open_socket(recorded_host(folder), folder, opening=True)
        socket = socket or open_socket(jupyter_host(), folder, opening=True)
        if socket is None and (host := _host_here(folder)):
            socket = open_socket(host.control, folder, opening=False)
        if socket:
            return Connection(folder, socket), host
        if (folder / UPDATING).exists():
            deadline = time.monotonic() + PATIENCE_S
        time.sleep(0.05)  # Somebody else has the lock, and is about to say where they can be reached.
    raise OzError(
        f"Another process is running the study in {folder}, and cannot be reached from here. It may have "
        "opened the folder under an earlier name, belong to another user or use another OZ_HOME. Stop it or restart "
        "its kernel, or use oz.read(folder) to only read the study."
    )


def _host_here(folder: Path) -> "Host | None":
    from oz_jupyter.server.host import Host

    host = Host("a Python process")
    try:
        host.call(host.open(folder))
    except BaseException as error:
        host.stop()
        if isinstance(error, TakenError):
            return None
        raise
    # Not `atexit`: by then Python has shut down the thread pools that stopping the agents needs.
    threading._register_atexit(host.stop)  # type: ignore[attr-defined]
    return host
