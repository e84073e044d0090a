"""Reads what it can of the sessions' folders, whatever has become of the table that counts their bytes."""

import json
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from oz_jupyter.files.paths import SESSIONS_FOLDER
from oz_jupyter.log.format import StoredEvent
from oz_jupyter.log.pieces import Unpacker
from oz_jupyter.log.session_folder import CONTENT, EVENTS, FILES, IN_IMPORTS, SessionFolder, event_in
from oz_jupyter.progress import counted

_GZIP = b"\x1f\x8b\x08"
_UNREADABLE = (ValueError, LookupError, TypeError, OSError)


def filed_events(study: Path, bases: Mapping[str, int], last: int) -> Iterator[StoredEvent]:
    """Yield the events that can be read. An import whose base is lost goes after `last`, and after all the rest."""
    root = study / SESSIONS_FOLDER
    bases = {path.parent.name: 0 for path in root.glob(f"*/{EVENTS}")} | dict(bases)
    names = [path.parent.relative_to(root).as_posix() for path in root.glob(f"{IN_IMPORTS}/{EVENTS}")]
    names += [path.parent.name for path in root.glob(f"*/{EVENTS}")]
    begun = set[str | None]()
    for name in counted(sorted(names, key=lambda name: (name not in bases, name)), "session"):
        events = list(_events_in(root / name, bases.get(name, last)))
        if events and (name in bases or events[0].session not in begun):  # Or it is left from an import that was cut.
            begun.add(events[0].session)
            last = max(last, *(event.seq for event in events))
            yield from events


def last_uncounted(folder: SessionFolder) -> int:
    """Return the position of the last event in a folder after the bytes that its row counts, or 0."""
    path, filed = folder.path / EVENTS, folder.filed
    if not path.is_file() or path.stat().st_size <= filed.events_bytes:
        return 0
    lines = b"".join(_members(_bytes_of(path)[filed.events_bytes :])).splitlines()
    return int(json.loads(lines[-1])["seq"]) + filed.base if lines else 0


def _events_in(folder: Path, base: int) -> Iterator[StoredEvent]:
    lines, contents = _bytes_of(folder / CONTENT).splitlines(), dict[int, dict[str, Any]]()
    unpack = Unpacker(folder / FILES, lines).unpack
    for line in lines:
        with suppress(*_UNREADABLE):
            stored = json.loads(line)
            contents[stored["seq"]] = dict(unpack(stored["content"]))
    for line in b"".join(_members(_bytes_of(folder / EVENTS))).splitlines():
        with suppress(*_UNREADABLE):
            envelope = json.loads(line)
            yield event_in(envelope, contents.get(envelope["seq"]), base)


def _members(packed: bytes) -> Iterator[bytes]:
    """Yield each part of a gzip file whose checksum holds. The gzip module would stop at the first that is damaged."""
    at = -1
    while (at := packed.find(_GZIP, at + 1)) >= 0:
        with suppress(zlib.error):
            member = zlib.decompressobj(wbits=31)
            text = member.decompress(memoryview(packed)[at:])
            if member.eof:
                yield text


def _bytes_of(path: Path) -> bytes:
    with suppress(OSError):
        return path.read_bytes()
    return b""
