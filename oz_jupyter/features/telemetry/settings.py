"""The `record` setting."""

from collections.abc import Mapping
from typing import ClassVar

from pydantic import JsonValue

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.observed import RECORDED, Recorded
from oz_jupyter.core.record import some_of
from oz_jupyter.core.settings.settings import Parser, Settings


def _record(given: JsonValue) -> tuple[str, ...]:
    if isinstance(given, dict):
        if not all(isinstance(on, bool) for on in given.values()):
            raise OzError("In record, each kind is true or false, as in {clipboard = false}.")
        some_of("kind to record:", list(given), RECORDED)
        return tuple(kind for kind in RECORDED if given.get(kind, True))
    return RECORDED if given is True else some_of("kind to record:", given, RECORDED)


class RecordSettings(Settings):
    """Says what is logged of the participant's work."""

    record: tuple[Recorded, ...] = RECORDED

    parsers: ClassVar[Mapping[str, Parser]] = {"record": lambda given, find: _record(given)}
