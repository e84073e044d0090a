"""Deletes what a session left outside the log: its agents' files, here and on other hosts, and its task folders."""

import asyncio
import os
import shutil
from pathlib import Path

from oz_jupyter.core.errors import OzError, deleting_withdrawn
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.log.salvage import erase_set_aside


async def erase_agents(agents: Path, keep_epoch: int | None = None) -> None:
    """Delete a session's agents' files. Safe to repeat: the record of an unreachable host stays for the next try.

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
    with deleting_withdrawn():
        for path in [agents] if keep_epoch is None else older:
            await asyncio.to_thread(delete_folder, path)
    if unreached:
        raise OzError(f"The session is withdrawn, but {unreached}\nThen withdraw the session again.")


async def erase_files(study: Path, session: SessionState, jupyter_root: Path | None) -> None:
    """Delete a session's rows from `set-aside.jsonl`, and its task folders if they are in this Jupyter server."""
    with deleting_withdrawn():
        await asyncio.to_thread(erase_set_aside, study, session.id)
        for folder in [jupyter_root / name for name in session.erasure.task_folders] if jupyter_root else []:
            if not folder.is_symlink():
                await asyncio.to_thread(delete_folder, folder)


def delete_folder(agents: Path) -> None:
    """Delete a folder that an agent or a job has had, all but its records of other hosts. Blocks."""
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
