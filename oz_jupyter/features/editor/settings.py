"""The `editor` setting."""

from typing import Annotated

from pydantic import Field

from oz_jupyter.core.errors import wrong
from oz_jupyter.core.settings.places import Place, RunsIn
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.core.written import Table, switch


class Editor(Table):
    """The code editor on the stand-alone page."""

    code: str = ""
    runs_in: RunsIn | None = None
    seconds: Annotated[float, Field(gt=0, le=30, strict=True)] = 10.0
    memory_mb: Annotated[int, Field(ge=64)] = 1024

    def check_written(self) -> None:
        if self.runs_in and not self.runs_in.isolated:
            cure = 'so its runs_in must isolate it, as "sandbox" does.'
            raise wrong("runs_in", f"The editor runs a participant's code, {cure}")


class EditorSettings(Settings):
    """Gives the stand-alone page an editor."""

    editor: Annotated[Editor | None, switch(Editor)] = None
    """A code editor on the stand-alone page: true, or such as {code = "print(1)", runs_in = "sandbox"}."""

    @property
    def editor_place(self) -> Place | None:
        """Where the page's Run button runs code, if anywhere."""
        place = self.editor and (self.editor.runs_in or self.backend.runs_in)
        return place if place and place.isolated else None
