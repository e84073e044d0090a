"""The request for a rerun."""

from typing import Literal

from pydantic import JsonValue

from oz_jupyter.core.commands import Request


class RunAgain(Request):
    """Has another backend draft these turns. Those that this `run` has done already are passed over."""

    type: Literal["run again"] = "run again"
    session: str
    run: int
    turns: list[int]
    settings: dict[str, JsonValue]
