"""Copies a log as it stands, also while an engine writes to it."""

import shutil
from pathlib import Path

from oz_jupyter.core.errors import OzError
from oz_jupyter.files.paths import LOG_FILE, SESSIONS_FOLDER
from oz_jupyter.log.reading import LogReader
from oz_jupyter.log.session_folder import SessionFolder
from oz_jupyter.progress import counted


def copy_log(log: LogReader, target: Path) -> None:
    """Copy the database, and then as much of each session's folder as that copy counts. Raises `OSError`."""
    while True:
        log.copy_database(target / LOG_FILE)
        heads = LogReader(target).heads()[1]
        try:
            for head in counted(heads.values(), "session"):
                if head.filed.last:
                    SessionFolder(log.folder, head.filed).copy_to(target)
            return
        except (OzError, shutil.Error):
            now = log.heads()[1][head.filed.session]
            if (now.last, now.filed) == (head.last, head.filed):
                raise
        # Somebody has withdrawn since, and the copy must not have half of them.
        (target / LOG_FILE).unlink()
        shutil.rmtree(target / SESSIONS_FOLDER)
