"""What the owner and the operator ask about a session's endpoint."""

from typing import Literal

from oz_jupyter.core.commands import Request
from oz_jupyter.core.record import Record
from oz_jupyter.core.tools import Tool


class GetEndpoint(Request):
    """Asks for a session's base URL and key."""

    type: Literal["endpoint"] = "endpoint"
    session: str


class ReadProductRequest(Request):
    """Asks for the last request of a turn. It is too large to go with every change of the turn."""

    roles = ("operator", "observer")
    type: Literal["read request"] = "read request"
    session: str
    turn: int


class ShownProductRequest(Record):
    """A product's request, for the backstage."""

    text: str
    """As JSON."""
    tools: list[Tool]
