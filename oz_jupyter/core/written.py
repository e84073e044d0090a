"""Reads what people write, in a file or as arguments, into records, and explains their mistakes.

The log's values are read by the same classes. All that is declared here acts only inside `parse`, so a stored value is
never expanded, and never refused by a rule that came later.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, JsonValue, ValidationError, ValidationInfo, model_validator

from oz_jupyter.core.errors import OzError, at, unknown, wrong
from oz_jupyter.core.record import Record

# Where pydantic's words are Python's, and not TOML's.
_PLAIN = {
    "tuple_type": "It must be a list, in square brackets",
    "string_type": "It must be text, between quotes",
    **dict.fromkeys(("dict_type", "model_type"), "It must be a table of keys and values"),
}


@dataclass(frozen=True)
class Reading:
    """The validation context that marks values as written, with the backends that they may name."""

    backends: Mapping[str, Record] = field(default_factory=dict)
    added_kinds: tuple[str, ...] = ()


class Table(Record, use_attribute_docstrings=True):
    """A record that people write.

    A field's docstring opens with one sentence, which is shown in a notebook's help and with a mistake in that field.
    The reference and editors also show the paragraphs after it.
    """

    key_noun: ClassVar[str] = "key"
    set_by_oz: ClassVar[Mapping[str, object]] = {}
    """The fields that nobody may write, with the values that they have until Oz sets them."""
    misplaced: ClassVar[Mapping[str, str]] = {}
    """Keys that people look for in this table, each with a sentence that says where it belongs."""

    @classmethod
    def summary(cls, key: str) -> str:
        """Return the sentence that describes a key, or "" if it has none."""
        return " ".join((cls.model_fields[key].description or "").partition("\n\n")[0].split())

    def check_written(self) -> None:
        """Refuse keys that are each valid, but do not go together."""

    def check_keys(self, what: str, keys: Collection[str]) -> None:
        """Refuse any key but these, for a table whose keys depend on its kind."""
        for key in sorted(self.model_fields_set - {*keys, *self.set_by_oz}):
            raise wrong(key, f"{what} has no {key}. It takes: {', '.join(keys)}.")

    @model_validator(mode="wrap")
    @classmethod
    def _read(cls, given: object, validate: Callable[[object], Self], info: ValidationInfo) -> Self:
        if not isinstance(info.context, Reading) or not isinstance(given, dict):
            return validate(given)
        keys = [key for key in cls.model_fields if key not in cls.set_by_oz]
        with _for_pydantic(), _explained(cls):
            for key in sorted(given.keys() - set(keys)):
                if key in cls.misplaced:
                    raise wrong(key, f"Unknown {cls.key_noun} {key!r}. {cls.misplaced[key]}")
                with at(key):
                    raise unknown(cls.key_noun, key, keys)
            table = validate({**given, **cls.set_by_oz})
            table.check_written()
        return table


T = TypeVar("T", bound=Table)


def parse(model: type[T], given: object, reading: Reading | None = None) -> T:
    """Return what a person wrote as that table, or raise an `OzError` that knows the key of the mistake."""
    with _explained(model):
        return model.model_validate(given, context=reading or Reading())


def looked_up(find: Callable[[Any, Any], object], forms: object) -> BeforeValidator:
    """Annotate a field that is written as the type `forms`, from which `find(given, reading)` makes its value."""

    def validate(given: object, info: ValidationInfo) -> object:
        with _for_pydantic():
            return find(given, info.context) if isinstance(info.context, Reading) else given

    return BeforeValidator(validate, json_schema_input_type=forms)


def shorthand(expand: Callable[[Any], object], forms: object) -> BeforeValidator:
    """Annotate a field that is written as the type `forms`, which `expand` turns into the full form."""
    return looked_up(lambda given, reading: expand(given), forms)


def checked(check: Callable[[Any], None]) -> AfterValidator:
    """Annotate a field with a function that may refuse its value."""

    def validate(value: object, info: ValidationInfo) -> object:
        if isinstance(info.context, Reading):
            with _for_pydantic():
                check(value)
        return value

    return AfterValidator(validate)


def listed(given: JsonValue) -> list[JsonValue]:
    """Return a list as it is, one value as a list of one, and nothing as an empty list."""
    return given if isinstance(given, list) else [given] if given else []


def one_or_more(item: Any) -> BeforeValidator:
    """Annotate a list of which a single item needs no brackets."""
    return shorthand(listed, list[item] | item)


def switch(table: Any) -> BeforeValidator:
    """Annotate an optional table, for which true gives its defaults and false turns it off."""
    return shorthand(lambda given: {} if given is True else None if given is False else given, table | bool)


def some_of(what: str, words: tuple[str, ...], given: JsonValue) -> tuple[str, ...]:
    """Return the `words` that a person has listed, in their standard order."""
    for word in (word for word in listed(given) if word not in words):
        raise unknown(what, word, words)
    return tuple(word for word in words if word in listed(given))


Texts = Annotated[tuple[str, ...], one_or_more(str)]


@contextmanager
def _for_pydantic() -> Iterator[None]:
    """Wrap an `OzError` in a `ValueError`, since pydantic notes the place of no other kind."""
    try:
        yield
    except OzError as error:
        raise ValueError(error) from None


@contextmanager
def _explained(model: type[Table]) -> Iterator[None]:
    """Turn pydantic's errors about a table into one `OzError`, for its first wrong key."""
    try:
        yield
    except ValidationError as invalid:
        errors = invalid.errors()
        # A union has an error for each member. The one that tells most is of the member whose type was right.
        own = [error for error in errors if error["loc"][:1] == errors[0]["loc"][:1]]
        error = min(own, key=lambda error: error["type"].endswith(("_type", "literal_error")))
        place, context = [str(step) for step in error["loc"]], error.get("ctx", {})
        key = place[0] if place else "value"
        about = f" ({key}: {text})" if place and (text := model.summary(key)) else ""
        with at(*place):
            if error["type"] == "value_error" and isinstance(cause := context["error"].args[0], OzError):
                raise cause from None
            if error["type"] == "literal_error":
                raise unknown(key, error["input"], re.findall("'(.*?)'", context["expected"])) from None
            if error["type"] == "missing" and len(place) == 1:
                raise OzError(f"The key {key} is missing.{about}") from None
            name = ".".join(place[:2]) if len(own) == 1 and place else key
            raise OzError(f"Bad {name}: {_PLAIN.get(error['type'], error['msg'])}.{about}") from None
