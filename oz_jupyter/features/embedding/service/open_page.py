"""One load of a web page that holds the assistant."""

from collections.abc import Callable
from dataclasses import dataclass, field
from uuid import uuid4

from pydantic import JsonValue

from oz_jupyter.features.embedding.messages import PageCall
from oz_jupyter.features.telemetry.events import PageRecorded

_LONGEST_TAKE = 16_000_000
"""Characters that are held for live watching. A page starts a new take well before that."""


@dataclass(eq=False)
class OpenPage:
    """What one page has said, for as long as it is connected. None of this is stored."""

    view: str
    origin: str
    post: Callable[[PageCall], object]
    tools: frozenset[str] = frozenset()
    entry: int = 0
    """The step that `state` and the take belong to."""
    state: JsonValue = None
    take: str | None = None
    pieces: list[str] = field(default_factory=list)
    version: str = ""
    """Changes with `state`."""
    _size: int = 0

    def enter(self, entry: int) -> None:
        """Forget what it showed at an earlier step."""
        if entry != self.entry:
            self.entry, self.take, self.pieces = entry, None, []
            self.show(None)

    def show(self, state: JsonValue) -> None:
        """Keep its latest state."""
        self.state, self.version = state, uuid4().hex

    def add(self, recorded: PageRecorded) -> None:
        """Keep the next piece of the present take, or the first of a new one."""
        if recorded.piece == 0 and recorded.take != self.take:
            self.take, self.pieces, self._size = recorded.take, [], 0
        if (recorded.take, recorded.piece) == (self.take, len(self.pieces)) and self._size < _LONGEST_TAKE:
            self.pieces.append(recorded.rrweb)
            self._size += len(recorded.rrweb)
