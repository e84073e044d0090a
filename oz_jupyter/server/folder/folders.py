"""The project folders under one Jupyter server's root."""

import re
import shutil
import threading
from pathlib import Path

from pydantic_core import to_json

from oz_jupyter.core.errors import OzError
from oz_jupyter.features.project.notebooks import merge_cells
from oz_jupyter.server.folder.messages import REQUESTS, Erase, FolderRequest, Merge, Plan, ScanFolder, Settle
from oz_jupyter.server.folder.sync import SyncedFolder
from oz_jupyter.server.folder.trash import erase_trashed

_NAME = re.compile(r"(project|task-\d+|practice)-[0-9a-f]{6}")
"""A study names the folder, so it must not be able to name one of the participant's own."""


class Folders:
    """Answers the requests of every tab, one at a time."""

    def __init__(self, root: Path) -> None:
        self._root, self._lock = root, threading.Lock()
        self._open: dict[tuple[str, int], SyncedFolder] = {}
        self._erased: set[str] = set()

    def answer(self, name: str, body: bytes) -> bytes:
        """Carry out a request about a folder. Both it and the answer are JSON."""
        if not _NAME.fullmatch(name):
            raise OzError(f"{name!r} is not the name of a project's folder.")
        request = REQUESTS.validate_json(body)
        with self._lock:
            return to_json(self._carry_out(name, request))

    def _carry_out(self, name: str, request: FolderRequest) -> object:
        folder = self._root / name
        if isinstance(request, Merge):
            return merge_cells(request.base, request.mine, request.theirs)
        if isinstance(request, Erase):
            self._erased.add(name)
            self._open = {key: synced for key, synced in self._open.items() if key[0] != name}
            shutil.rmtree(folder, ignore_errors=True)  # A study on this server is deleting it too.
            if folder.is_symlink() or folder.exists():
                raise OzError(f"{name} is still there.")
            erase_trashed(folder)
            return None
        if name in self._erased:  # Another tab may not have heard yet.
            raise OzError("The folder has been erased.")
        synced = self._open.setdefault((name, request.project), SyncedFolder(folder, request.project))
        match request:
            case ScanFolder():
                return synced.scan(request)
            case Settle():
                synced.settle(request)
                return None
            case Plan():
                return list(synced.plan(request).items())
            case _:
                return synced.write(request)
