"""The code editor beside the chat on the participant's page."""

from typing import Annotated, Literal

from pydantic import Field

from oz_jupyter.core.commands import LongText, Request
from oz_jupyter.core.errors import wrong
from oz_jupyter.core.feature import Feature, Fields
from oz_jupyter.core.settings.places import Place, RunsIn
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.views.profile import PageEditor
from oz_jupyter.core.written import Table, switch


class Editor(Table):
    """The code editor on the stand-alone page."""

    code: str = ""
    """The code that the editor starts with."""
    runs_in: RunsIn | None = None
    """The isolated environment where the Run button runs the code.

    By default it is the backend's. With no isolated environment, there is no Run button.
    """
    seconds: Annotated[float, Field(gt=0, le=30, strict=True)] = 10.0
    """The time limit of one run."""
    memory_mb: Annotated[int, Field(ge=64)] = 1024
    """The memory limit of each process, in megabytes."""

    def check_written(self) -> None:
        if self.runs_in and not self.runs_in.isolated:
            cure = 'so its runs_in must isolate it, as "sandbox" does.'
            raise wrong("runs_in", f"The editor runs a participant's code, {cure}")


class EditorSettings(Settings):
    """Gives the stand-alone page an editor."""

    editor: Annotated[Editor | None, switch(Editor)] = None
    """A code editor on the participant's page: true, or such as {code = "print(1)", runs_in = "sandbox"}.

    See [The page](assistant.md#the-page).
    """

    @property
    def editor_place(self) -> Place | None:
        """Where the page's Run button runs code, if anywhere."""
        place = self.editor and (self.editor.runs_in or self.backend.runs_in)
        return place if place and place.isolated else None


class Execute(Request):
    """The page's Run button. The `Ack` has the output as `text`, and an `error` if the program failed."""

    type: Literal["execute"] = "execute"
    source: LongText


def editor_fields(session: SessionState, code: str = "") -> Fields:
    """Return the profile's editor, which begins with this code or else with the setting's."""
    settings = EditorSettings.of(session.settings)
    if settings.editor is None or not session.phase.working:
        return {}
    return {"editor": PageEditor(code=code or settings.editor.code, runs=bool(settings.editor_place))}


class EditorFeature(Feature):
    settings = EditorSettings
    service = "oz_jupyter.features.editor.service:EditorService"
    requests = (Execute,)

    def profile_fields(self, session: SessionState) -> Fields:
        return editor_fields(session)
