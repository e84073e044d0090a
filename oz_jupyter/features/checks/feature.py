"""The commands that are run on a reply's code, and which code that is."""

from typing import Annotated

from pydantic import Field

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.feature import Feature
from oz_jupyter.core.parts import EditPart, Parts, only, text_of
from oz_jupyter.core.settings.backend import CommandLine
from oz_jupyter.core.settings.places import Place, RunsIn
from oz_jupyter.core.settings.settings import UNSAFE_CURE, Settings
from oz_jupyter.core.written import Table


class Check(Table):
    """A command to run on a reply's code."""

    command: CommandLine = ()
    """The command that checks the reply's code, which it finds in draft.py.

    It runs with no shell or network, and passes if it exits with 0.
    """
    files: str | None = None
    """A folder that is copied afresh to where the command runs."""
    runs_in: RunsIn = Place(kind="sandbox")
    """The environment where the command runs.

    An environment that does not isolate needs `allow_everything_on_this_computer`.
    """
    seconds: Annotated[float, Field(gt=0, le=50, strict=True)] = 20.0
    """The command's time limit.

    Its memory is capped at 2 GB.
    """

    def check_written(self) -> None:
        if not self.command:
            raise OzError('A check needs a command, such as "python3 draft.py".')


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
        isolated = all(check.runs_in.isolated for check in self.checks)
        if not (isolated or self.permissions.allow_everything_on_this_computer):
            cause = "A check runs code that a participant can steer, and this one is not isolated."
            raise OzError(f"{cause} {UNSAFE_CURE}")


def code_of(parts: Parts) -> str:
    """Return a reply's Python blocks, or if it has none its unlabelled ones, and its edits of code cells."""
    from markdown_it import MarkdownIt

    tokens = MarkdownIt().parse(text_of(parts).lstrip())
    fences = [(token.info.strip().lower(), token.content) for token in tokens if token.type == "fence"]
    python = [code for label, code in fences if label.startswith(("py", "ipy"))]
    blocks = python or [code for label, code in fences if not label]
    return "\n".join([*blocks, *(edit.new for edit in only(EditPart, parts) if edit.cell_type == "code")])


class ChecksFeature(Feature):
    settings = CheckSettings
    service = "oz_jupyter.features.checks.service:ChecksService"
