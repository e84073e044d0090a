"""The base of every value that is logged or sent."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import TypeVar, cast

from pydantic import BaseModel, ConfigDict, ValidationError

from oz_jupyter.core.errors import OzError


class Record(BaseModel):
    """A value that cannot be changed."""

    # Validators are built on first use, since most processes touch few of these classes.
    model_config = ConfigDict(frozen=True, defer_build=True, json_schema_serialization_defaults_required=True)


R = TypeVar("R", bound=Record)


def build(model: type[R], values: Mapping[str, object]) -> R:
    """Make a record from values that a user gave."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise explain(error) from None


def explain(error: ValidationError) -> OzError:
    """Return the first of pydantic's errors, with the field that it is about."""
    first = error.errors()[0]
    place = ".".join(str(step) for step in first["loc"][:3])
    cause = first["ctx"]["error"] if first["type"] == "value_error" else first["msg"]
    return OzError(f"Bad {place}: {cause}." if place else f"{cause}.")


@cache
def combine(base: type[R], *extensions: type[Record]) -> type[R]:
    """Return a class with the name of `base`, and the fields of all of these."""
    bases = tuple(dict.fromkeys((*reversed(extensions), base)))
    return cast(type[R], type(base.__name__, bases, {"__module__": base.__module__, "__doc__": base.__doc__}))


def joined(record: R, parts: Sequence[Record]) -> R:
    """Return a record with the fields of these parts added to its own."""
    values = vars(record).copy()
    for part in parts:
        values |= vars(part)
    combined: type[R] = combine(type(record), *map(type, parts))
    return combined.model_validate(values)
