"""An application tool: one of the researcher's own functions."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeVar

from pydantic import JsonValue

from oz_jupyter.core.record import Record

Outcome = Literal["ok", "error", "denied"]
F = TypeVar("F", bound=Callable[..., object])
READ_ONLY = "__oz_read_only__"


def read_only(function: F) -> F:
    """Mark a function in a `tools` file as one that changes nothing, so that it runs at every level.

    Args:
        function: The tool.

    Example:
        @oz.read_only
        def price(item: str) -> float:
            return {"lamp": 12.5}[item]
    """
    setattr(function, READ_ONLY, True)
    return function


class Tool(Record):
    """A tool as a model is told of it."""

    name: str
    description: str
    parameters: dict[str, JsonValue]
    """A JSON Schema of an object."""
    read_only: bool = False


@dataclass(frozen=True)
class ToolResult:
    """What a tool call came to."""

    outcome: Outcome
    output: str
    """For the model, whatever the outcome."""
