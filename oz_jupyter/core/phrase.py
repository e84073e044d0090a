"""English words that can be said again in a participant's language."""

from collections.abc import Mapping
from typing import Self


class Phrase(str):
    """An English sentence that knows its key in the catalogue, and the values of its placeholders.

    A rule refuses with one, as in `OzError(phrase)`, and needs to know nobody's language. The server translates it.
    """

    key: str
    values: Mapping[str, object]

    def __new__(cls, english: str, key: str = "", values: Mapping[str, object] | None = None) -> Self:
        phrase = super().__new__(cls, english)
        phrase.key, phrase.values = key, values or {}
        return phrase


def message_of(error: BaseException) -> str:
    """Return an error's message, which is still a `Phrase` if it was raised with one."""
    return error.args[0] if error.args and isinstance(error.args[0], Phrase) else str(error)
