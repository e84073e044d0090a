"""One session's rows of every frame, as lines of JSON, and the file in its folder that keeps them.

The file is only a cache. It counts only for the very events and code that it was made from.
"""

import json
import math
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from oz_jupyter.core.columns import ColumnKind, FrameTable, R
from oz_jupyter.log.edition import EDITION
from oz_jupyter.log.format import dump, microseconds
from oz_jupyter.log.reading import Head
from oz_jupyter.log.session_folder import ROWS, SessionFolder

ORDER, COUNTED = "_order", "_counted"
"""Two more fields of each line: its event, less the session's `base`, and whether its attempt at a block counts."""
_PLAIN: dict[ColumnKind, Callable[[Any], object]] = {
    "text": str,
    "int": int,
    "int?": int,
    "float": lambda value: number if math.isfinite(number := float(value)) else None,  # JSON has no NaN.
    "bool": bool,
    "bool?": bool,
    "time": microseconds,
    "data": dump,
}


def lines_of(table: FrameTable[R], rows: Iterable[R], head: Head) -> bytes:
    """Return a session's rows of one frame as lines."""
    lines, columns = [], [(column.name, column.value, _PLAIN[column.kind]) for column in table.columns]
    for row in rows:
        values = {name: plain(found) for name, value, plain in columns if (found := value(row)) is not None}
        values[ORDER] = (table.order(row) if table.order else head.first) - head.filed.base
        values[COUNTED] = getattr(getattr(row, "place", None), "counted", True)
        lines.append(dump(values) + "\n")
    return "".join(lines).encode()


def write_rows(folder: SessionFolder, frames: Mapping[str, bytes]) -> None:
    """Keep a session's lines of each frame. It does not wait for the disk, since a reader checks what it gets."""
    places, at = {}, 0
    for name, lines in frames.items():
        places[name], at = (at, len(lines), zlib.crc32(lines)), at + len(lines)
    header = dump({"of": _stamp(folder), "frames": places}) + "\n"
    (folder.path / ROWS).write_bytes(b"".join([header.encode(), *frames.values()]))


def read_rows(study: Path, head: Head, frame: str) -> bytes | None:
    """Return a session's kept lines of one frame, or None if they are missing, damaged or out of date."""
    folder = SessionFolder(study, head.filed)
    with suppress(OSError, ValueError, LookupError, TypeError), (folder.path / ROWS).open("rb") as file:
        header = json.loads(file.readline())
        at, size, crc = header["frames"][frame]
        file.seek(at, 1)
        if head.settled and header["of"] == _stamp(folder) and zlib.crc32(lines := file.read(size)) == crc:
            return lines
    return None


def _stamp(folder: SessionFolder) -> str:
    return f"{EDITION} {folder.filed.events_crc} {folder.filed.content_crc}"
