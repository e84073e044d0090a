"""What a participant is asked to do in a block."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Protocol

from pydantic import Field, JsonValue

from oz_jupyter.core.record import Record
from oz_jupyter.core.settings.backend import RawConfig
from oz_jupyter.core.settings.design import Material
from oz_jupyter.core.written import Reading, Table, Texts

Minutes = Annotated[float, Field(gt=0, le=10_080, strict=True)]
TASK_SETTINGS = ("project", "run", "preview", "prepared")
"""The settings that a task can have for its block."""


class Task(Record):
    """A task as it is stored, with its files read."""

    name: Annotated[str, Field(min_length=1, max_length=200)]
    prompt: str = ""
    code: str = ""
    """What the page's editor starts with."""
    notebook: Material | None = None
    files: tuple[Material, ...] = ()
    tests: str | None = None
    solution: str | None = None
    secrets: tuple[str, ...] = ()
    """The files that those two came from."""
    minutes: Minutes | None = None
    settings: dict[str, JsonValue] = Field(default_factory=dict)
    """Those of `TASK_SETTINGS` that it sets, as they were written."""
    solution_files: dict[str, str] = Field(default_factory=dict)
    """A solution for a project: the text of each file that it changes."""

    def unchanged(self, cells: Iterable[str]) -> bool:
        """Whether that code is still the starter, of which only the page's copy has the Markdown cells as comments."""
        theirs, starter = (re.sub(r"(?m)^#.*", "", code).split() for code in ("\n".join(cells), self.code))
        return theirs == starter

    @property
    def materials(self) -> tuple[Material, ...]:
        return (self.notebook, *self.files) if self.notebook else self.files


class TextFile(Table):
    """A text that is kept in a file."""

    file: str
    """The file that has the text."""


class TaskTable(Table):
    """A task as it is written."""

    prompt: str | TextFile = ""
    """What the participant is to do, in Markdown.

    It is shown once they press Start or send a message. The backend is not told it.
    """
    code: str | TextFile = ""
    """The text of the one cell that the participant starts from."""
    notebook: str | None = None
    """The notebook that the participant starts from, in place of code."""
    files: Texts = ()
    """Files or folders that go with the task, up to 500 files of 100 MB each.

    Those beside the notebook keep their place.
    """
    tests: str | None = None
    """A Python file of hidden tests, which nobody is given."""
    solution: str | None = None
    """A Python file that passes the tests, which only `oz rehearse` uses.

    For a project, it is a folder of the files that differ.
    """
    project: str | None = None
    """A folder to work on with the assistant, in place of a notebook.

    See [A shared project](projects.md).
    """
    run: JsonValue = None
    """The project's Run and Test buttons, as in the setting of this name."""
    prepared: str | None = None
    """A folder of ready changes to the project, as in the setting of this name."""
    preview: JsonValue = None
    """The project's running app, as in the setting of this name."""
    minutes: Minutes | None = None
    """The task's time limit.

    By default it is `minutes` under `[design]`, or none.
    """


class StudyFiles(Protocol):
    """The files beside the study file."""

    def text(self, file: str) -> str: ...

    def task(self, name: str, written: RawConfig, base: Task | None) -> Task: ...

    def tasks(self, file_or_folder: str) -> list[Task]: ...

    def participants(self, file: str) -> list[str]: ...


@dataclass(frozen=True, kw_only=True)
class StudyReading(Reading):
    """The validation context of the study file, whose keys can name other files."""

    files: StudyFiles
