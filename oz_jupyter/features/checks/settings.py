"""How a check is written."""

import shlex
from typing import Annotated

from pydantic import Field, JsonValue

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.record import Record, build
from oz_jupyter.core.settings.places import Place, define_place
from oz_jupyter.core.settings.settings import UNSAFE_CURE, Settings


class Check(Record):
    """A command to run on a reply's code."""

    command: Annotated[tuple[str, ...], Field(min_length=1)]
    files: str | None = None
    runs_in: Place = Place(kind="sandbox")
    seconds: Annotated[float, Field(gt=0, le=50, strict=True)] = 20.0


def define_check(written: dict[str, JsonValue]) -> Check:
    command = written.get("command")
    try:
        words = shlex.split(command) if isinstance(command, str) else command
    except ValueError as error:
        raise OzError(f"Bad command: {error}. Write it as a list, with one word in each item.") from None
    if not words:
        raise OzError('A check needs a command, such as "python3 draft.py".')
    return build(Check, {**written, "command": words, "runs_in": define_place(written.get("runs_in", "sandbox"))})


class CheckSettings(Settings):
    """The base of settings that can hold a check."""

    @property
    def checks(self) -> list[Check]:
        """Every check in these settings."""
        return []

    @property
    def files(self) -> list[str]:
        return [*super().files, *(check.files for check in self.checks if check.files)]

    def check(self) -> None:
        super().check()
        if not self.permissions.allow_everything_on_this_computer and not all(
            check.runs_in.isolated for check in self.checks
        ):
            raise OzError(
                f"A check runs code that a participant can steer, and this one is not isolated. {UNSAFE_CURE}"
            )
