"""The `record` setting."""

from typing import Annotated

from pydantic import JsonValue

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.observed import RECORDED, RECORDED_BY_DEFAULT, Recorded
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.core.written import shorthand, some_of

_FORMS = list[Recorded] | Recorded | dict[Recorded, bool] | bool


def _record(given: JsonValue) -> tuple[str, ...]:
    if isinstance(given, dict):
        if not all(isinstance(on, bool) for on in given.values()):
            raise OzError("In record, each kind is true or false, as in {clipboard = false}.")
        some_of("kind to record:", RECORDED, list(given))
        return tuple(kind for kind in RECORDED if given.get(kind, kind in RECORDED_BY_DEFAULT))
    return RECORDED_BY_DEFAULT if given is True else some_of("kind to record:", RECORDED, given)


class RecordSettings(Settings):
    """Says what is logged of the participant's work."""

    record: Annotated[tuple[Recorded, ...], shorthand(_record, _FORMS)] = RECORDED_BY_DEFAULT
    """What Oz logs of the participant's work: a list of kinds, false for none, or such as {clipboard = false}.

    Every kind but `page`, `audio` and `screen` is on by default. See [Recording](assistant.md#recording) and
    [Thinking aloud](think-aloud.md).
    """
