"""The base of every value that is logged or sent."""

from collections.abc import Collection, Mapping
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, JsonValue, ValidationError

from oz_jupyter.model.errors import OzError, unknown


class Record(BaseModel):
    # Validators are built on first use, since most processes touch few of these classes.
    model_config = ConfigDict(frozen=True, defer_build=True, json_schema_serialization_defaults_required=True)


R = TypeVar("R", bound=Record)


def build(model: type[R], values: Mapping[str, object]) -> R:
    """Make a record from values that a user gave."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise explain(error) from None


def table(what: str, given: JsonValue, keys: Collection[str], example: str) -> dict[str, JsonValue]:
    """What a user wrote, if it is a table with no key but these."""
    if not isinstance(given, dict):
        raise OzError(f"{what} is written like {example}.")
    for key in given.keys() - set(keys):
        raise unknown(f"key of {what}:", key, keys)
    return given


def explain(error: ValidationError) -> OzError:
    first = error.errors()[0]
    place = ".".join(str(step) for step in first["loc"][:3]) or "request"
    return OzError(f"Bad {place}: {first['msg'].removeprefix('Value error, ')}.")
