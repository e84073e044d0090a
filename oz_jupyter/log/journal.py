"""Reads SQLite's write-ahead journal, which has the newest events of a study that was not closed.

SQLite takes the first bad frame for the journal's end, and has no way to report or read what follows. The layout is
documented at https://www.sqlite.org/fileformat2.html#the_write_ahead_log
"""

import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

PAGE_SIZES = [2**power for power in range(9, 17)]
USUAL_PAGE = 4096
_HEAD, _FRAME_HEAD, _SECTOR = 32, 24, 512
_BIG_ENDIAN = b"\x37\x7f\x06\x83"


class _JournalFrame(NamedTuple):
    page_number: int
    page: bytes | None
    """None if the frame is damaged, or left over from before the journal was last emptied."""
    ends_commit: bool


def journal_of(log: Path) -> Path:
    """Return the path of a log's journal."""
    return log.with_name(f"{log.name}-wal")


def committed_pages(log: Path) -> dict[int, bytes]:
    """Return the newest undamaged copy of each page in the journal, by its number from 1."""
    return {number: page for pages, ended, _ in _transactions(log) if ended for number, page in pages.items()}


def dropped_transactions(log: Path) -> list[list[bytes]]:
    """Return the undamaged pages of each transaction from the first bad frame on, which is what SQLite drops."""
    return [list(pages.values()) for pages, _, dropped in _transactions(log) if dropped and pages]


def _transactions(log: Path) -> Iterator[tuple[dict[int, bytes], bool, bool]]:
    """Yield each transaction's pages, whether it was committed, and whether a bad frame has come by its end."""
    pages, damaged = dict[int, bytes](), False
    for frame in _frames(log):
        damaged |= frame.page is None
        if frame.page:
            pages[frame.page_number] = frame.page
        if frame.ends_commit:
            yield pages, True, damaged
            pages = {}
    yield pages, False, damaged


def _frames(log: Path) -> Iterator[_JournalFrame]:
    with suppress(FileNotFoundError), journal_of(log).open("rb") as file:
        head = file.read(_HEAD + _FRAME_HEAD)
        if len(head) < _HEAD + _FRAME_HEAD:
            return
        order = ">" if head[:4] == _BIG_ENDIAN else "<"
        size, salt, before = int.from_bytes(head[8:12]), head[16:24], head[24:32]
        if _checksum(bytes(8), head[:24], order) != before or size not in PAGE_SIZES:
            yield _JournalFrame(0, None, False)
            size, salt = USUAL_PAGE, head[_HEAD + 8 : _HEAD + 16]
        at = file.seek(_HEAD)
        while len(frame := file.read(_FRAME_HEAD + size)) == _FRAME_HEAD + size:
            page, stated, current = frame[_FRAME_HEAD:], frame[16:24], frame[8:16] == salt and any(frame[:4])
            sound = current and _checksum(before, frame[:8] + page, order) == stated
            # A power cut can leave an old commit mark in one sector, and the new salt at the start of the next.
            marked = any(frame[4:8]) and (sound or (current and (at + 8) % _SECTOR != 0))
            yield _JournalFrame(int.from_bytes(frame[:4]), page if sound else None, marked)
            before, at = stated, at + len(frame)


def _checksum(before: bytes, content: bytes, order: str) -> bytes:
    first, second = struct.unpack(">2I", before)
    for even, odd in struct.iter_unpack(f"{order}2I", content):
        first = (first + even + second) & 0xFFFFFFFF
        second = (second + odd + first) & 0xFFFFFFFF
    return struct.pack(">2I", first, second)
