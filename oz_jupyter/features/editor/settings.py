"""The `editor` setting."""

from collections.abc import Mapping
from typing import Annotated, ClassVar

from pydantic import Field, JsonValue

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.record import Record, build, table
from oz_jupyter.core.settings.places import Place, define_place
from oz_jupyter.core.settings.settings import Parser, Settings


class Editor(Record):
    """The code editor on the stand-alone page."""

    code: str = ""
    runs_in: Place | None = None
    seconds: Annotated[float, Field(gt=0, le=30, strict=True)] = 10.0
    memory_mb: Annotated[int, Field(ge=64)] = 1024


def _editor(given: JsonValue) -> Editor | None:
    if given is None or isinstance(given, bool):
        return Editor() if given else None
    written = table("editor", given, Editor.model_fields, '{code = "print(1)", runs_in = "sandbox"}')
    place = define_place(written["runs_in"]) if written.get("runs_in") is not None else None
    if place and not place.isolated:
        raise OzError('The editor runs a participant\'s code, so its runs_in must isolate it, as "sandbox" does.')
    return build(Editor, {**written, "runs_in": place})


class EditorSettings(Settings):
    """Gives the stand-alone page an editor."""

    editor: Editor | None = None

    parsers: ClassVar[Mapping[str, Parser]] = {"editor": lambda given, find: _editor(given)}

    @property
    def editor_place(self) -> Place | None:
        """Where the page's Run button runs code, if anywhere."""
        place = self.editor and (self.editor.runs_in or self.backend.runs_in)
        return place if place and place.isolated else None
