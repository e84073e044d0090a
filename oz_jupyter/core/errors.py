"""Errors that a user can cause. Each message names the cause and the cure."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from oz_jupyter.core.hints import did_you_mean

IF_DAMAGED = (
    "It was left as it is. If it is damaged, restore a backup, or copy out what can be read with "
    "`oz salvage FOLDER NEW_FOLDER`."
)


class OzError(Exception):
    """The root of every error that a user can cause."""

    _place: tuple[str, ...] = ()
    """The tables and key of the study file that it is about."""


class OzTimeoutError(OzError, TimeoutError):
    """A wait ran out."""


class LeakError(OzError):
    """The leak check refused an operator's own words, which they may send again unchecked."""


def unknown(what: str, given: object, choices: Iterable[str]) -> OzError:
    """Return the error for a word that is not among `choices`, with a near one if there is any."""
    known = list(choices)
    listing = f"Choose from: {', '.join(known)}." if known else "There are none."
    return OzError(f"Unknown {what} {given!r}.{did_you_mean(given, known)} {listing}")


@contextmanager
def deleting_withdrawn() -> Iterator[None]:
    """Turn a failure to delete a withdrawn session's file into an error that names the file."""
    try:
        yield
    except OSError as error:
        raise OzError(
            f"The session is withdrawn, but {error.filename} could not be deleted: {error.strerror}. "
            "Delete it, and withdraw the session again."
        ) from None


def wrong(key: str, message: str) -> OzError:
    """Return an error about one key of a table."""
    error = OzError(message)
    error._place = (key,)
    return error


def in_item(error: OzError, key: str, noun: str) -> str:
    """Return words such as "In turn 2: " if the error is about an item of the list `key`, and else none."""
    return f"In {noun} {int(error._place[1]) + 1}: " if error._place[:1] == (key,) and error._place[1:] else ""


@contextmanager
def at(*keys: str) -> Iterator[None]:
    """Mark errors that are raised inside as being about this part of the study file."""
    try:
        yield
    except OzError as error:
        error._place = (*keys, *error._place)
        raise
