"""When two ids are one: people type `P01` or `p01`, and systems write an accent as one character or as two."""

import unicodedata
from collections.abc import Iterable


def name_key(name: str) -> str:
    """Return what all spellings of a name have in common."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())


class Spellings:
    """Gives each name one spelling: the first that it had."""

    def __init__(self, known: Iterable[str] = ()) -> None:
        self._known = dict.fromkeys(known)
        self._first = {name_key(name): name for name in reversed(self._known)}

    def of(self, name: str) -> str:
        if name in self._known:  # A log may hold two spellings already, and each must still be reached.
            return name
        return self._first.setdefault(name_key(name), unicodedata.normalize("NFC", name))
