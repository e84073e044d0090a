"""Names that people give: when two spellings of an id are one, and what is safe as a file's name."""

import re
import unicodedata
from collections.abc import Iterable

# Controls, marks that turn the direction of text, half characters, and what Windows refuses.
_UNFIT_IN_A_NAME = re.compile(r'[\x00-\x1f\x7f-\x9f\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff<>:"|?*]')
_LONGEST_FILE_NAME = 100


def name_key(name: str) -> str:
    """Return what all spellings of a name have in common."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())


def plain_file_name(given: str) -> str:
    """Return a file's name with no folder and nothing hidden in it. A long one keeps its ending."""
    name = _UNFIT_IN_A_NAME.sub("_", unicodedata.normalize("NFC", re.split(r"[/\\]", given)[-1]))
    name = name.strip().rstrip(". ") or "file"
    return name if len(name) <= _LONGEST_FILE_NAME else f"{name[: _LONGEST_FILE_NAME - 11]}…{name[-10:]}"


class Spellings:
    """Gives each name one spelling: the first that it had."""

    def __init__(self, known: Iterable[str] = ()) -> None:
        self._known = dict.fromkeys(known)
        self._first = {name_key(name): name for name in reversed(self._known)}

    def of(self, name: str) -> str:
        if name in self._known:  # A log may hold two spellings already, and each must still be reached.
            return name
        return self._first.setdefault(name_key(name), unicodedata.normalize("NFC", name))
