"""Notes the version of each file that a running session reads."""

import asyncio
from collections.abc import Iterable
from pathlib import Path

from oz_jupyter.engine.wings import Wings
from oz_jupyter.files.versions import version_of
from oz_jupyter.model.rules.file_versions import files_read


async def versions_of(study: Path, names: Iterable[str | None]) -> dict[str, str]:
    """Return the hash of each of these files or folders that can be read."""
    return {name: version for name in names if name and (version := await asyncio.to_thread(version_of, study, name))}


async def note_files(wings: Wings, *names: str | None) -> None:
    """Log that the session uses these as they are now."""
    if versions := await versions_of(wings.study, names):
        await wings.record(lambda: files_read(wings.session, wings.session.course.design, versions))
