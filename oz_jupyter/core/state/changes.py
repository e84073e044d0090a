"""What has changed since a position."""

from collections.abc import Hashable, Sequence
from itertools import takewhile
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)


class Changes(Generic[K]):
    """Keys by when they last changed, so that catching a client up costs only what it missed."""

    def __init__(self) -> None:
        self._at: dict[K, int] = {}

    def touch(self, key: K, position: int) -> None:
        self._at.pop(key, None)
        self._at[key] = position

    def since(self, position: int, among: Sequence[K] = ()) -> list[K]:
        if among:
            return sorted((key for key in among if self._at.get(key, 0) > position), key=self._at.__getitem__)
        newer = takewhile(lambda item: item[1] > position, reversed(self._at.items()))
        return [key for key, _ in newer][::-1]
