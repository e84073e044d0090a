"""The base of every value that is logged or sent."""

from collections.abc import Mapping
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from oz_jupyter.model.errors import OzError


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


def explain(error: ValidationError) -> OzError:
    first = error.errors()[0]
    place = ".".join(str(step) for step in first["loc"][:3]) or "request"
    return OzError(f"Bad {place}: {first['msg'].removeprefix('Value error, ')}.")
