"""Copies a log as it stands, also while an engine writes to it."""

import shutil
from contextlib import suppress
from pathlib import Path

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.sessions import SessionEnded
from oz_jupyter.files.paths import LOG_FILE, SESSIONS_FOLDER
from oz_jupyter.log.reading import LogReader
from oz_jupyter.log.session_folder import SessionFolder
from oz_jupyter.progress import counted


def copy_log(log: LogReader, target: Path) -> None:
    """Copy the database, and then as much of each session's folder as that copy counts. Raises `OSError`."""
    while True:
        log.copy_database(target / LOG_FILE)
        last, heads = LogReader(target).heads()
        try:
            for head in counted(heads.values(), "session"):
                SessionFolder(log.folder, head.filed).copy_to(target)
            if not any(event.data.get("status") == "withdrawn" for event in log.stored(last, only=[SessionEnded.kind])):
                return
        except (OzError, shutil.Error):
            now = log.heads()[1][head.filed.session]
            if (now.last, now.filed) == (head.last, head.filed):
                raise
        # Somebody has withdrawn since, and the copy must not have half of them.
        (target / LOG_FILE).unlink()
        with suppress(FileNotFoundError):
            shutil.rmtree(target / SESSIONS_FOLDER)
