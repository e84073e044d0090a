"""The base of every value that is logged or sent, and checks on what a user wrote."""

from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import TypeVar, cast

from pydantic import BaseModel, ConfigDict, JsonValue, ValidationError

from oz_jupyter.core.errors import OzError, unknown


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


def listed(given: JsonValue) -> list[JsonValue]:
    """Return a list as it is, one value as a list of one, and nothing as an empty list."""
    return given if isinstance(given, list) else [given] if given else []


def one_of(what: str, given: JsonValue, words: tuple[str, ...]) -> JsonValue:
    """Return what a user wrote, if it is one of `words`."""
    if given not in words:
        raise unknown(what, given, words)
    return given


def some_of(what: str, given: JsonValue, words: tuple[str, ...]) -> tuple[str, ...]:
    """Return the `words` that a user has listed, in their standard order."""
    chosen = [one_of(what, word, words) for word in listed(given)]
    return tuple(word for word in words if word in chosen)


@cache
def combine(base: type[R], *extensions: type[Record]) -> type[R]:
    """Return a class with the name of `base`, and the fields of all of these."""
    bases = tuple(dict.fromkeys((*reversed(extensions), base)))
    return cast(type[R], type(base.__name__, bases, {"__module__": base.__module__, "__doc__": base.__doc__}))


def joined(record: R, parts: Sequence[Record]) -> R:
    """Return a record with the fields of these parts added to its own."""
    values = {key: value for part in (record, *parts) for key, value in vars(part).items()}
    combined: type[R] = combine(type(record), *map(type, parts))
    return combined.model_validate(values)
