"""An application tool: one of the researcher's own functions."""

from dataclasses import dataclass
from typing import Literal

from pydantic import JsonValue

from oz_jupyter.model.record import Record

Outcome = Literal["ok", "error", "denied"]


class Tool(Record):
    name: str
    description: str
    parameters: dict[str, JsonValue]
    """A JSON Schema of an object."""
    read_only: bool = False


@dataclass(frozen=True)
class ToolResult:
    outcome: Outcome
    output: str
    """For the model, whatever the outcome."""
