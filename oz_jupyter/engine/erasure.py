"""Deletes what a session's agents left, on this computer and on others."""

import asyncio
import os
import shutil
from pathlib import Path

from oz_jupyter.model.errors import OzError


async def erase_agents(agents: Path, keep_epoch: int | None = None) -> None:
    """Safe to repeat. The record of a host that cannot be reached stays, for the next try.

    With `keep_epoch`, only the transcripts of agents from before it go.
    """
    from oz_jupyter.runner.places.ssh import erase_remote

    unreached = None
    older = [path for path in agents.glob("*/run-*") if not path.name.startswith((f"run-{keep_epoch}-", "run-code"))]
    for folder in agents.glob("*/run-*/") if keep_epoch is None else filter(Path.is_dir, older):
        try:
            await erase_remote(folder)
        except OzError as error:
            unreached = error
    try:
        for path in [agents] if keep_epoch is None else older:
            await asyncio.to_thread(_delete, path)
    except OSError as error:
        raise OzError(
            f"The session is withdrawn, but {error.filename} could not be deleted: {error.strerror}. "
            "Delete it, and withdraw the session again."
        ) from None
    if unreached:
        raise OzError(f"The session is withdrawn, but {unreached}\nThen withdraw the session again.")


def _delete(agents: Path) -> None:
    records = {
        path: path.read_bytes() for path in (*agents.glob("*/run-*/remote-*.json"), *agents.glob("remote-*.json"))
    }
    # An agent with a shell can take the permissions off a folder.
    for parent, folders, _ in os.walk(agents):
        for path in (Path(parent, name) for name in folders):
            if not path.is_symlink() and not os.access(path, os.R_OK | os.W_OK | os.X_OK):
                path.chmod(0o700)
    if agents.is_dir():
        shutil.rmtree(agents)
    agents.unlink(missing_ok=True)
    for path, record in records.items():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.write_bytes(record)
