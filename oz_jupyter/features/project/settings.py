"""The settings of a project."""

from typing import Annotated

from pydantic import Field, StrictBool

from oz_jupyter.core.errors import OzError, at, wrong
from oz_jupyter.core.settings.places import Place, RunsIn
from oz_jupyter.core.settings.settings import FileName, Settings
from oz_jupyter.core.written import Reading, Table, Texts, looked_up, parse, shorthand
from oz_jupyter.features.project.limits import check_path

ShellLine = Annotated[str, Field(max_length=10_000)]
_APART = ("sandbox", "podman", "docker")


class RunSettings(Table):
    """How a project's code is run."""

    command: ShellLine | None = None
    """The shell command of the Run button, or "" for no button.

    By default it is `python main.py`, if there is that file.
    """
    test: ShellLine | None = None
    """The shell command of the Test button, or "" for no button.

    By default it is `python -m pytest -q`, if there is a `test_*.py`.
    """
    runs_in: RunsIn = Place(kind="sandbox")
    """The environment where both commands run.

    By default it is the design's `tests_run_in` if that is isolated, and otherwise `"sandbox"`, which has Oz's Python
    and packages. On macOS, name a container.
    """
    seconds: Annotated[float, Field(gt=0, le=600, strict=True)] = 30.0
    """The time limit of one run."""
    memory_mb: Annotated[int, Field(ge=64)] = 4096
    """The memory limit, in megabytes."""

    def check_written(self) -> None:
        if not self.runs_in.isolated:
            cure = 'so its runs_in must isolate it, as "sandbox" does.'
            raise wrong("runs_in", f"A project holds a participant's code, {cure}")


_COMMAND_ALONE = shorthand(lambda given: {"command": given} if isinstance(given, str) else given, RunSettings | str)


class AppServerSettings(Table):
    """The server whose pages a preview shows."""

    command: Annotated[ShellLine, Field(min_length=1)]
    """The shell command that starts the server, such as "node server.js".

    In a sandbox, `python` is Oz's own, with its packages.
    """
    port: Annotated[int, Field(ge=1024, le=65535, strict=True)]
    """The port on 127.0.0.1 where the server listens, which the command gets as $PORT.

    It must listen within 60 seconds.
    """
    restart: StrictBool = True
    """Whether the server is started again after a change.

    It is not, if it already serves the changed files as they now are. Use `false` for a server that watches its own
    files, such as `vite --host 127.0.0.1 --port $PORT`.
    """
    dependencies: Texts = ("node_modules",)
    """What to copy from your folder although the project ignores it.

    The server has no network, so install these first. The participant's code can read them.
    """
    runs_in: RunsIn | None = None
    """Where the server runs: "sandbox", "podman" or "docker".

    By default it is where `run` runs.
    """

    def check_written(self) -> None:
        with at("dependencies"):
            for path in self.dependencies:
                check_path(path.removesuffix("/"))


def _written_preview(given: object, reading: Reading) -> AppServerSettings | bool:
    if not isinstance(given, bool | dict):
        raise OzError(
            'Write true for the project\'s index.html, or a server as {command = "node app.js", port = 8000}.'
        )
    return given if isinstance(given, bool) else parse(AppServerSettings, given, reading)


class ProjectSettings(Settings):
    """Gives a session a project."""

    project: FileName | None = None
    """A folder of files that the participant, the operator and the agents work on together.

    Each session or block gets a copy. See [A shared project](projects.md).
    """
    run: Annotated[RunSettings, _COMMAND_ALONE] = RunSettings()
    """The project's Run and Test buttons, such as {command = "node app.js", test = "node --test"}."""
    preview: Annotated[AppServerSettings | StrictBool, looked_up(_written_preview, AppServerSettings | bool)] = False
    """Shows the running app: true for the project's index.html, or a server, as {command = "...", port = 8000}.

    See [the preview](preview.md).
    """

    @property
    def files(self) -> list[str]:
        return [*super().files, *filter(None, [self.project])]

    def check(self) -> None:
        super().check()
        if self.project and self.workspace:
            cause = "With a project, an agent's workspace is its copy of that."
            raise wrong("workspace", f"{cause} Remove workspace, and put those files in the project's folder.")
        if (
            isinstance(server := self.preview, AppServerSettings)
            and (server.runs_in or self.run.runs_in).kind not in _APART
        ):
            cure = 'Set its runs_in to "sandbox", "podman" or "docker".'
            raise wrong(
                "preview", f"A preview's server runs a participant's code, and needs a network of its own. {cure}"
            )


def has_project(settings: Settings) -> bool:
    """Return whether these settings name a project."""
    return ProjectSettings.of(settings).project is not None


def preview_of(settings: Settings) -> AppServerSettings | bool:
    """Return the server that these settings show, or whether they show the project's own pages."""
    return has_project(settings) and ProjectSettings.of(settings).preview
