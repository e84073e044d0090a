"""All that a participant can be shown around the chat. A feature fills these in, and can add no field."""

import math
from datetime import datetime
from typing import Annotated, ClassVar, Literal

from pydantic import Field, JsonValue, StrictBool

from oz_jupyter.core.record import Record
from oz_jupyter.core.written import Table, shorthand

ItemType = Literal["likert", "slider", "number", "choice", "ranking", "text"]
LONGEST_ANSWER = 20_000
_Number = Annotated[float, Field(allow_inf_nan=False, strict=True)]
NUMERIC = ("likert", "slider", "number")


def _listed(given: JsonValue) -> JsonValue:
    """TOML reads a key such as about.age as a table inside a table."""
    if not isinstance(given, dict):
        return given
    pairs = (
        (f"{key}.{inner}".removesuffix("."), wanted)
        for key, value in given.items()
        for inner, wanted in (value.items() if isinstance(value, dict) else [("", value)])
    )
    return {key: wanted if isinstance(wanted, list | tuple) else [wanted] for key, wanted in pairs}


ShowIf = Annotated[dict[str, tuple[str | _Number, ...]], shorthand(_listed, dict[str, JsonValue])]
"""Each key needs one of its values."""


class Item(Table):
    """One question of a form."""

    set_by_oz: ClassVar = {"name": "", "matrix": ""}

    name: str
    type: ItemType = "likert"
    """The kind of question."""
    text: Annotated[str, Field(min_length=1)]
    """The question."""
    required: StrictBool = False
    """Whether the question must be answered."""
    points: Annotated[int, Field(ge=2, le=11, strict=True)] = 5
    """The number of points on a Likert scale."""
    labels: tuple[str, ...] = ()
    """The words for the two ends of a Likert scale or slider, or for every point of a Likert scale."""
    min: _Number = 0.0
    """The lowest value of a slider or a number."""
    max: _Number = 100.0
    """The highest value of a slider or a number.

    For a number it is a billion by default.
    """
    step: Annotated[_Number, Field(gt=0)] = 1.0
    """The step of a slider or a number, such as 0.1 to allow one decimal."""
    options: tuple[str, ...] = ()
    """The options of a choice or a ranking."""
    multiple: StrictBool = False
    """Whether several options of a choice can be picked."""
    other: Annotated[
        str,
        shorthand(lambda given: {True: "Other", False: ""}[given] if isinstance(given, bool) else given, str | bool),
    ] = ""
    """Adds a last option to a choice, with a box to write in: true, or that option's words."""
    show_if: ShowIf = Field(default_factory=dict)
    """Asks the question only after certain answers, or in certain conditions, as in {uses = ["Daily", "Weekly"]}.

    See [Forms](forms.md#asking-only-some-people).
    """
    matrix: str = ""
    """The question of the matrix that it is a row of."""

    @property
    def ends(self) -> tuple[float, float]:
        return (1, self.points) if self.type == "likert" else (self.min, self.max)

    def takes(self, answer: JsonValue) -> bool:
        if self.type == "text":
            return isinstance(answer, str) and len(answer) <= LONGEST_ANSWER
        if self.type in NUMERIC:
            if isinstance(answer, bool) or not isinstance(answer, int | float):
                return False
            low, high = self.ends
            step = 1 if self.type == "likert" else self.step
            return low <= answer <= high and math.isclose(math.remainder(answer - low, step), 0, abs_tol=step / 1e6)
        if self.type == "choice" and not self.multiple:
            answer = [answer]
        if not isinstance(answer, list) or not all(
            isinstance(one, str) and len(one) <= LONGEST_ANSWER for one in answer
        ):
            return False
        if sum(option not in self.options for option in answer) > bool(self.other):
            return False
        return len(set(answer)) == len(answer) and (self.type == "choice" or len(answer) == len(self.options))

    def chosen(self, answer: JsonValue) -> list[JsonValue]:
        """Return the values in an answer. Whatever was written under `other` counts as that option."""
        given = [] if answer is None else answer if isinstance(answer, list) else [answer]
        return [self.other if self.other and value not in self.options else value for value in given]


class TaskFile(Record):
    """One of a task's files."""

    name: str
    size: int
    digest: str
    """Its SHA-256, by which their Jupyter can tell that they have changed it."""


class TaskPage(Record):
    """What a page shows of a task."""

    started: bool
    """Until it is, `text` and the files are kept back, and starting is the one thing to do."""
    remaining_s: float | None
    """As this frame leaves. It runs once the task has started, unless the page is paused."""
    folder: str
    """A name for the fresh copy of the files, the same after a reload."""
    notebook: str | None
    """The one of `files` to open. With one, the code is handed in at the end."""
    files: list[TaskFile]


class ProjectPage(Record):
    """The project that the participant has. A panel asks for its files when the revision changes."""

    number: int
    revision: int
    folder: str | None
    """A name for its folder in Jupyter. None if it is only a task's `files`, which have no tree on the page."""
    buttons: list[Literal["run", "test"]]
    preview: bool
    """Whether its app is shown."""


class Page(Record):
    """The page of one step."""

    id: int
    """New for each step that is entered, even the same one again."""
    kind: Literal["agreement", "form", "link", "wait", "task", "break", "text", "end"]
    title: str
    text: str = ""
    """In Markdown."""
    yes: str | None = None
    """The label of the button that goes on."""
    no: str | None = None
    warning: str | None = None
    """To be confirmed before `no`."""
    items: list[Item] = Field(default_factory=list)
    wrong: list[str] = Field(default_factory=list)
    """The items to try again."""
    credit: str = ""
    url: str | None = None
    code: str | None = None
    task: TaskPage | None = None
    opens_at: datetime | None = None
    """When the study goes on after a break."""
    notice: str | None = None
    progress: float = 0.0
    paused: bool = False
    may_leave: bool = False
    may_erase: bool = False
    erased: bool = False
    """The browser should drop all that it keeps."""
    recruiter_id: str | None = None
    """For the tab to keep, if `redirect` needs it. After an erasure the last page's `url` has the bare slot."""
    contact: str | None = None


class AsideMessage(Record):
    """A message between the participant and the researcher."""

    author: Literal["you", "researcher"]
    text: str


class Surround(Record):
    """All that is around the chat."""

    page: Page | None
    asides: list[AsideMessage]
    may_tell: bool
