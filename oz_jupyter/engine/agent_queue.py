"""The cap on how many harnesses a class runs at once."""

import asyncio
from collections.abc import Callable


class AgentQueue:
    """Lets only so many agents run at once."""

    def __init__(self, cap: Callable[[], int]) -> None:
        self._cap = cap
        self._holders: dict[object, Callable[[], None]] = {}
        self._queue: list[object] = []
        self._changed = asyncio.Event()

    @property
    def free(self) -> bool:
        return not self._queue and len(self._holders) < self._cap()

    @property
    def wanted(self) -> bool:
        """Whether a holder with nothing to do should make way."""
        return bool(self._queue) and len(self._holders) >= self._cap()

    async def take(self, holder: object, nudge: Callable[[], None]) -> None:
        """First come, first served. `nudge` is called when somebody else has to wait."""
        self._queue.append(holder)
        try:
            while self._queue[0] is not holder or len(self._holders) >= self._cap():
                for tell in list(self._holders.values()):
                    tell()
                await self._changed.wait()
            self._holders[holder] = nudge
        finally:
            self._queue.remove(holder)
            self._notify()

    def give_back(self, holder: object) -> None:
        if self._holders.pop(holder, None):
            self._notify()

    def _notify(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()
