"""One session's folder, to which its events are moved from the inbox. Its files only grow, until an erasure.

The session's `Filed` row says how many bytes of each file count. So a reader needs no lock, and what a crash left
after those bytes is written over.
"""

import gzip
import hashlib
import os
import re
import shutil
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from oz_jupyter.files.paths import SESSIONS_FOLDER
from oz_jupyter.log.format import Filed, StoredEvent, dump, unreadable
from oz_jupyter.log.pieces import Packer, Unpacker

EVENTS, CONTENT, FILES, ROWS = "events.jsonl.gz", "content.jsonl", "files", "rows.cache"
IMPORTED = "imported-"
"""Begins the name of the folder that has the sessions of one import."""
IN_IMPORTS = f"{IMPORTED}{'?' * 8}/*"
"""Matches those sessions' folders. A session that is named "imported" has a longer ending, and does not match."""
FINISHED = ".finished"
"""Marks an import that the log has taken whole, so that a folder of it which the log lacks is no leftover."""
_AT_ONCE = 250
"""Events that are compressed or parsed together. Damage costs no more than these, and nor does a reader's step."""
_ENVELOPE = itemgetter(*StoredEvent._fields[1:-1])


def folder_name(session: str) -> str:
    """Return the name of a session's folder, which is safe on any disk and differs for ids that differ by case."""
    readable = re.sub("[^A-Za-z0-9]+", "_", session)[:24] or "study"
    return f"{readable}-{hashlib.sha256(session.encode()).hexdigest()[:12]}"


def unfiled(session: str) -> Filed:
    """Return the row of a session of which nothing is filed yet."""
    return Filed(session, folder_name(session))


class SessionFolder:
    """The files of one session, as far as a `Filed` row goes."""

    def __init__(self, study: Path, filed: Filed) -> None:
        self.filed = filed
        self.path = study / SESSIONS_FOLDER / filed.folder
        # A log may come from anybody, and an erasure deletes what is at this path.
        if not re.fullmatch(r"([\w-]+/)?[\w-]+", filed.folder):
            raise unreadable(self.path, "no session's folder has such a name")

    def read(self, wanted: Callable[[bytes], bool] | None) -> Iterator[list[StoredEvent]]:
        """Yield the events in order, some at a time. Those whose kind is not `wanted` are not even parsed."""
        filed = self.filed
        lines = gzip.decompress(self._counted(EVENTS, filed.events_bytes, filed.events_crc)).splitlines()
        chosen = iter(lines) if wanted is None else (line for line in lines if wanted(line.split(b'"', 6)[5]))
        stored = self._counted(CONTENT, filed.content_bytes, filed.content_crc).splitlines()
        contents = {line.partition(b",")[0]: line for line in stored}  # By their start, which an envelope shares.
        unpack = Unpacker(self.path / FILES, stored).unpack
        try:
            while batch := list(islice(chosen, _AT_ONCE)):
                own = [contents.get(line.partition(b",")[0], b"{}") for line in batch]
                yield [
                    event_in(envelope, unpack(words["content"]) if b'"$' in line else words.get("content"), filed.base)
                    for envelope, words, line in zip(_parsed(batch), _parsed(own), own, strict=True)
                ]
        except ValueError as error:
            raise unreadable(self.path, error) from None

    def append(self, events: Iterable[StoredEvent]) -> Filed:
        """Add events, wait for the disk, and return the row that counts them. Raises `OSError`."""
        filed, packed, events = self.filed, bytearray(), iter(events)
        self._counted(EVENTS, filed.events_bytes, filed.events_crc)
        before = self._counted(CONTENT, filed.content_bytes, filed.content_crc)
        self.make()
        packer = Packer(self.path / FILES, before.splitlines())
        while batch := list(islice(events, _AT_ONCE)):
            lines = []
            for seq, time, session, turn, actor, kind, command, data, content in batch:
                head = {"seq": seq - filed.base, "kind": kind, "time": time, "session": session, "turn": turn}
                lines.append(dump(head | {"actor": actor, "command": command, "data": data}) + "\n")
                if content:
                    line = dump({"seq": seq - filed.base, "content": packer.pack(content)})
                    packer.new_lines.append(line + "\n")
            packed += gzip.compress("".join(lines).encode(), 6, mtime=0)
            filed = filed._replace(first=filed.first or batch[0].seq, last=batch[-1].seq, time=batch[-1].time)
        words = "".join(packer.new_lines).encode()
        self._write(EVENTS, filed.events_bytes, packed)
        if words:
            self._write(CONTENT, filed.content_bytes, words)
        self.sync()
        return filed._replace(
            events_bytes=filed.events_bytes + len(packed),
            events_crc=zlib.crc32(packed, filed.events_crc),
            content_bytes=filed.content_bytes + len(words),
            content_crc=zlib.crc32(words, filed.content_crc),
        )

    def make(self) -> None:
        """Make the folder, but not the study's, which would come back with these words after it was deleted."""
        *within, study = self._up_to_study()
        for folder in reversed(within):
            folder.mkdir(exist_ok=True)
        _keep_line_ends(study)

    def sync(self) -> None:
        """Make the folder and its list of files outlast a power cut."""
        for folder in (self.path / FILES, *self._up_to_study()):
            _sync(folder)

    def check_sizes(self) -> bool:
        """Raise `OzError` if a file has less than the row counts. Return whether any has more."""
        longer = False
        for name, size in ((EVENTS, self.filed.events_bytes), (CONTENT, self.filed.content_bytes)):
            if size and (not (path := self.path / name).is_file() or (found := path.stat().st_size) < size):
                raise unreadable(path, "it is missing or cut short. A copy of a study needs its whole folder")
            longer |= bool(size) and found > size
        return longer

    def copy_to(self, study: Path) -> None:
        """Copy what the row counts into another study, and check it on the way."""
        filed, copy = self.filed, SessionFolder(study, self.filed)
        if not filed.last and not (self.path / FILES).is_dir():  # Attachments come before any event is filed.
            return
        copy.make()
        with suppress(FileNotFoundError):
            shutil.copytree(self.path / FILES, copy.path / FILES, ignore=shutil.ignore_patterns(".*"))
        if filed.last:
            (copy.path / EVENTS).write_bytes(self._counted(EVENTS, filed.events_bytes, filed.events_crc))
        if filed.content_bytes:
            (copy.path / CONTENT).write_bytes(self._counted(CONTENT, filed.content_bytes, filed.content_crc))
        with suppress(FileNotFoundError):
            shutil.copyfile(self.path / ROWS, copy.path / ROWS)

    def erase(self) -> None:
        """Delete all but the events' envelopes. Raises `OSError`."""
        for path in list(self.path.iterdir()) if self.path.is_dir() else ():
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            elif path.name != EVENTS:
                path.unlink()
        _sync(self.path)

    def _up_to_study(self) -> tuple[Path, ...]:
        return self.path, *self.path.parents[: self.filed.folder.count("/") + 2]

    def _counted(self, name: str, size: int, crc: int) -> bytes:
        if not size:
            return b""
        try:
            with (self.path / name).open("rb") as file:
                content = file.read(size)
        except OSError as error:
            raise unreadable(self.path / name, error.strerror) from None
        if zlib.crc32(content) != crc or len(content) != size:
            raise unreadable(self.path / name, "it is damaged")
        return content

    def _write(self, name: str, at: int, content: bytes | bytearray) -> None:
        with (self.path / name).open("ab") as file:
            file.truncate(at)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())


def event_in(line: dict[str, Any], content: dict[str, Any] | None, base: int) -> StoredEvent:
    """Return the event in a parsed line of the events' file."""
    return StoredEvent._make((line["seq"] + base, *_ENVELOPE(line), content))


def _keep_line_ends(study: Path) -> None:
    """Git on Windows would change them, and with them every checksum."""
    if not (path := study / SESSIONS_FOLDER / ".gitattributes").exists():
        path.write_bytes(b"* -text\n")


def _parsed(lines: list[bytes]) -> Any:
    return from_json(b"[%s]" % b",".join(lines))


def _sync(folder: Path) -> None:
    """Make a folder's list of files outlast a power cut. Some systems have no such call, and need none."""
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
