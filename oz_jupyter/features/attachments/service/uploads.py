"""Gathers the pieces of files. They stay in memory, so that a photograph's location never reaches the disk."""

from collections.abc import Hashable

from oz_jupyter.features.attachments.limits import LARGEST_ATTACHMENT

_ROOM = 2 * LARGEST_ATTACHMENT
_MOST_UNFINISHED = 20


class Uploads:
    """One session's unfinished uploads. One that is lost, as in a restart, is sent again from its start."""

    def __init__(self) -> None:
        self._unfinished: dict[Hashable, bytearray] = {}

    def add(self, key: Hashable, size: int, offset: int, piece: bytes) -> bytes | int:
        """Return the whole file if this piece finishes it, or else how many of its bytes have come."""
        content = self._unfinished.pop(key, bytearray())
        if offset == len(content):  # Otherwise it was sent twice, or the earlier ones are lost.
            content += piece[: size - offset]
        if len(content) >= size:
            return bytes(content[:size])
        self._unfinished[key] = content
        while len(self._unfinished) > _MOST_UNFINISHED or sum(map(len, self._unfinished.values())) > _ROOM:
            del self._unfinished[next(iter(self._unfinished))]
        return len(content)

    def clear(self) -> None:
        """Forget them all."""
        self._unfinished.clear()
