"""The request to run the hidden tests that are owed."""

from typing import Literal

from oz_jupyter.core.commands import Request


class Grade(Request):
    """Acknowledged when every hidden test that is owed has been run."""

    type: Literal["grade"] = "grade"
