"""Reads canned replies from a spreadsheet."""

import asyncio
from pathlib import Path

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import Body
from oz_jupyter.core.record import build
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.engine.named_files import FileRequest, LoadedFiles
from oz_jupyter.engine.service import Service
from oz_jupyter.features.canned.events import CannedLoaded
from oz_jupyter.features.canned.settings import Canned, CannedSettings
from oz_jupyter.features.canned.state import CannedReplies
from oz_jupyter.files.paths import path_in
from oz_jupyter.files.table import read_table

_COLUMNS = {
    "reply": ("reply", "text", "replies", "response", "answer"),
    "name": ("name", "title", "label"),
    "task": ("task", "task name", "task id", "for task"),
}


def read_canned(study: Path, file: str) -> tuple[Canned, ...]:
    """Return the canned replies in a spreadsheet of the study."""
    rows = read_table(path := path_in(study, file), _COLUMNS)
    if not rows:
        raise OzError(f"{path} has no reply under its headings.")
    return tuple(
        build(Canned, {"text": row["reply"], "name": row.get("name", ""), "task": row.get("task") or None})
        for row in rows
    )


class CannedService(Service):
    """Loads a session's canned replies when its settings name them."""

    async def load(self, request: FileRequest) -> LoadedFiles | None:
        if not request.names("canned"):
            return None
        canned = CannedSettings.of(request.after).canned
        folder = self.engine.folder
        replies = await asyncio.to_thread(read_canned, folder, canned) if isinstance(canned, str) else canned

        def loaded(session: SessionState | None) -> list[Body]:
            if replies == (CannedReplies.of(session).loaded if session else ()):
                return []
            return [CannedLoaded(replies=replies)]

        return LoadedFiles([canned] if isinstance(canned, str) else [], loaded)
