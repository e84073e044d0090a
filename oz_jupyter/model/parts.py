"""What is said, as an ordered list of parts."""

from typing import Annotated, Literal

from pydantic import Field, JsonValue

from oz_jupyter.model.record import Record


class TextPart(Record):
    type: Literal["text"] = "text"
    text: str


class DataPart(Record):
    type: Literal["data"] = "data"
    data: JsonValue


Part = Annotated[TextPart | DataPart, Field(discriminator="type")]
Parts = tuple[Part, ...]


def parts_of(text: str, data: JsonValue = None) -> Parts:
    words: Parts = (TextPart(text=text),) if text else ()
    return words if data is None else (*words, DataPart(data=data))


def text_of(parts: Parts) -> str:
    return "".join(part.text for part in parts if isinstance(part, TextPart))


def data_of(parts: Parts) -> JsonValue:
    return next((part.data for part in parts if isinstance(part, DataPart)), None)
