"""Joins the pieces of a recording, each of which is a file that an event names."""

from pathlib import Path

from oz_jupyter.core.errors import OzError
from oz_jupyter.features.think_aloud.events import PieceRecorded
from oz_jupyter.log.reading import LogReader
from oz_jupyter.log.session_files import SessionFiles


def read_take(study: Path, session: str, take: str) -> bytes:
    """Return a take as one file, or raise `OzError` if it is gone or damaged. Blocks."""
    events = LogReader(study).stored(only=[PieceRecorded.kind], among={session})
    hashes = [event.content["sha256"] for event in events if event.content and event.content["take"] == take]
    if not hashes:
        raise OzError(f"Session {session!r} has no such recording. It may have been erased.")
    return b"".join(map(SessionFiles(study, session).read, hashes))
