"""What a participant is asked to do in a block."""

import re
from collections.abc import Iterable
from typing import Annotated

from pydantic import Field

from oz_jupyter.core.record import Record
from oz_jupyter.core.settings.design import Material

Minutes = Annotated[float, Field(gt=0, le=10_080, strict=True)]
TASK_KEYS = ("prompt", "code", "notebook", "files", "tests", "solution", "minutes")


class Task(Record):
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

    def unchanged(self, cells: Iterable[str]) -> bool:
        """Whether that code is still the starter, of which only the page's copy has the Markdown cells as comments."""
        theirs, starter = (re.sub(r"(?m)^#.*", "", each).split() for each in ("\n".join(cells), self.code))
        return theirs == starter

    @property
    def materials(self) -> tuple[Material, ...]:
        return (self.notebook, *self.files) if self.notebook else self.files
