"""What every event has.

A field marked `Content` holds somebody's words or something derived from them. It is stored apart from the rest so
that it can be erased, and needs a default, which is what it reads as afterwards.
"""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, ClassVar, Literal, TypeVar

from pydantic import ConfigDict, JsonValue

from oz_jupyter.core.parts import DataPart, Parts, TextPart, data_of, text_of
from oz_jupyter.core.record import Record

T = TypeVar("T")
ERASABLE = object()
Content = Annotated[T, ERASABLE]

Actor = Literal["participant", "operator", "owner", "backend", "oz"]
UNKNOWN_TIME = datetime(1900, 1, 1, tzinfo=UTC)
"""Of an imported event whose file gave none."""


def known(time: datetime) -> datetime | None:
    """Return a time, or None if it only stands in for one that an import lacked."""
    return None if time == UNKNOWN_TIME else time


class Body(Record):
    """What happened. Each subclass with a `kind` is one kind of event."""

    kind: ClassVar[str]
    study_wide: ClassVar[bool] = False
    """It changes what other sessions' panels show."""
    exclusive: ClassVar[bool] = False
    """It takes something that sessions compete for, so it is decided under the study's lock."""

    def plain(self) -> dict[str, JsonValue]:
        """Return the fields as a researcher sees them, in `study.events()` and in callbacks."""
        return self.model_dump(mode="json")


class Said(Body):
    """An event that carries a message, a draft or a reply."""

    parts: Content[Parts] = ()

    def plain(self) -> dict[str, JsonValue]:
        rest = self.model_dump(mode="json", exclude={"parts"})
        if more := [part.model_dump(mode="json") for part in self.parts if not isinstance(part, TextPart | DataPart)]:
            rest["parts"] = more
        return {"text": text_of(self.parts), "data": data_of(self.parts), **rest}


class Unrecognised(Body):
    """An event of a kind that this version does not know. It is kept whole and changes no state."""

    model_config = ConfigDict(extra="allow")


@dataclass(frozen=True, slots=True)
class PendingEvent:
    """What a rule decided should be logged."""

    body: Body
    turn: int | None = None
    actor: Actor = "oz"
    time: datetime | None = None
    """Only for an import, whose events keep their own."""


@dataclass(frozen=True, slots=True)
class Event:
    """An event that is committed. `command` is the id of the command that caused it."""

    seq: int
    time: datetime
    session: str | None
    turn: int | None
    actor: Actor
    kind: str
    command: str | None
    body: Body
