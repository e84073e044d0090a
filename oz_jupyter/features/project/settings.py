"""The settings of a project."""

from typing import Annotated

from pydantic import Field

from oz_jupyter.core.errors import wrong
from oz_jupyter.core.settings.places import Place, RunsIn
from oz_jupyter.core.settings.settings import FileName, Settings
from oz_jupyter.core.written import Table, shorthand

ShellLine = Annotated[str, Field(max_length=10_000)]


class RunSettings(Table):
    """How a project's code is run."""

    command: ShellLine | None = None
    """What the Run button runs, in a shell. By default "python main.py", if there is that file. "" is no button."""
    test: ShellLine | None = None
    """What the Test button runs. By default "python -m pytest -q", if there is a test_*.py. "" is no button."""
    runs_in: RunsIn = Place(kind="sandbox")
    seconds: Annotated[float, Field(gt=0, le=600, strict=True)] = 30.0
    memory_mb: Annotated[int, Field(ge=64)] = 4096

    def check_written(self) -> None:
        if not self.runs_in.isolated:
            cure = 'so its runs_in must isolate it, as "sandbox" does.'
            raise wrong("runs_in", f"A project holds a participant's code, {cure}")


_COMMAND_ALONE = shorthand(lambda given: {"command": given} if isinstance(given, str) else given, RunSettings | str)


class ProjectSettings(Settings):
    """Gives a session a project."""

    project: FileName | None = None
    """A folder of files that the participant, the operator and the agents share. Each session or block gets a copy."""
    run: Annotated[RunSettings, _COMMAND_ALONE] = RunSettings()
    """The project's Run and Test buttons, such as {command = "node app.js", test = "node --test"}."""

    @property
    def files(self) -> list[str]:
        return [*super().files, *filter(None, [self.project])]

    def check(self) -> None:
        super().check()
        if self.project and self.workspace:
            cause = "With a project, an agent's workspace is its copy of that."
            raise wrong("workspace", f"{cause} Remove workspace, and put those files in the project's folder.")


def has_project(settings: Settings) -> bool:
    """Return whether these settings name a project."""
    return ProjectSettings.of(settings).project is not None
