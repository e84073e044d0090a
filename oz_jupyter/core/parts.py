"""What is said, as an ordered list of parts."""

import json
import re
from collections.abc import Iterable
from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, ConfigDict, Field, JsonValue

from oz_jupyter.core.names import plain_file_name
from oz_jupyter.core.record import Record

MAX_IMAGE = 2_000_000
Id = Annotated[str, Field(min_length=1, max_length=100)]
CellType = Literal["code", "markdown", "raw"]
MAX_STEP, MAX_STEPS, MAX_CARD_TEXT = 200, 30, 4000
CardKind = Literal["read", "list", "search", "edit", "move", "delete", "command", "tool"]
CardStatus = Literal["running", "ok", "error", "stopped"]
Sha256 = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
AttachmentName = Annotated[str, Field(max_length=1000), AfterValidator(plain_file_name)]
AttachmentKind = Literal["image", "audio", "video", "text", "other"]


class _BothWays(Record):
    """Sent to a browser and by one, so the front end gets one type with every field."""

    model_config = ConfigDict(json_schema_mode_override="serialization")


class Cell(_BothWays):
    """One cell of a notebook."""

    id: Id
    type: CellType = "code"
    source: str = ""
    output: str = ""
    """As plain text, an error's traceback included."""
    error: str | None = None
    """The name and message of the exception that its last run ended in."""


class TextPart(_BothWays):
    """Words, in Markdown."""

    type: Literal["text"] = "text"
    text: str


class DataPart(_BothWays):
    """JSON for an interface to draw."""

    type: Literal["data"] = "data"
    data: JsonValue


class ContextPart(_BothWays):
    """What a message shares of the notebook."""

    type: Literal["context"] = "context"
    cells: tuple[Cell, ...]
    active: Id | None = None
    selection: str = ""


AppErrors = Annotated[tuple[Annotated[str, Field(max_length=4000)], ...], Field(max_length=20)]


class ErrorsPart(_BothWays):
    """The errors of the participant's app that go with a message."""

    type: Literal["errors"] = "errors"
    errors: AppErrors


class PageStatePart(_BothWays):
    """What the web page that holds the assistant said of itself, as a message was sent."""

    type: Literal["page"] = "page"
    state: JsonValue


class SpeechPart(_BothWays):
    """A message that was spoken. Its audio is in the session's folder, and its words join it as text once known."""

    type: Literal["speech"] = "speech"
    sha256: str
    media_type: str
    size: int
    seconds: float
    status: Literal["pending", "settled", "missed"] = "pending"
    """`missed` if no words were made out, so that the message gets no reply."""


class EditPart(_BothWays):
    """A change to one cell, or a new cell."""

    type: Literal["edit"] = "edit"
    id: Id
    cell: Id
    old: str | None
    """The cell as the writer saw it, so that a later change is a conflict. None for a new cell with that id."""
    new: str
    after: Id | None = None
    """Where a new cell goes. With none, or if that cell is gone, it follows the active one."""
    cell_type: CellType = "code"
    run: bool = False
    """To be run once it is applied."""
    at_once: bool = False
    """To be applied without asking. Set on delivery."""


class FileChange(_BothWays):
    """What a change does to one file. A version is the SHA-256 of a content that the session has stored."""

    path: str
    old: str | None
    """The version that the writer began from, so that a later edit is merged. None for a new file."""
    new: str | None
    """None deletes the file."""
    added: int | None
    removed: int | None
    """Counts of lines, which a binary file lacks."""


class ChangePart(_BothWays):
    """A change to the files of the participant's project. A reply has at most one."""

    type: Literal["change"] = "change"
    project: int
    """Which of the session's projects it is for."""
    files: Annotated[tuple[FileChange, ...], Field(min_length=1)]
    at_once: bool = False
    """To be applied without asking. Set on delivery."""


class ChoicesPart(_BothWays):
    """Buttons under a reply."""

    type: Literal["choices"] = "choices"
    options: Annotated[
        tuple[Annotated[str, Field(min_length=1, max_length=200)], ...], Field(min_length=1, max_length=8)
    ]


class ImagePart(_BothWays):
    """A picture under a reply."""

    type: Literal["image"] = "image"
    src: Annotated[
        str, Field(max_length=MAX_IMAGE, pattern=r"^data:image/(png|jpeg|gif|webp|svg\+xml);base64,[A-Za-z0-9+/=]+$")
    ]
    """Never an address: fetching one would tell a third party who is reading."""
    alt: str = ""


class Rendition(_BothWays):
    """The copy of an image or a text that panels show and models get: a small PNG or JPEG, or UTF-8."""

    sha256: Sha256
    media_type: str
    size: int
    cut: bool = False
    """It is only the start of a long text."""


class AttachmentPart(_BothWays):
    """A file that goes with a message or a reply. Its bytes are in the session's folder, under their hash."""

    type: Literal["attachment"] = "attachment"
    name: AttachmentName
    media_type: str
    kind: AttachmentKind
    """How it may be shown. SVG and HTML are text, so that they never run."""
    size: int
    sha256: Sha256
    width: int | None = None
    height: int | None = None
    rendition: Rendition | None = None
    cell: Id | None = None
    """For a plot or a table, the cell whose output it is."""


class PlanStep(_BothWays):
    """One step of a plan."""

    text: Annotated[str, Field(min_length=1, max_length=MAX_STEP)]
    done: bool = False


class PlanPart(_BothWays):
    """What the assistant means to do. A turn has one plan, so a later version takes the earlier one's place."""

    type: Literal["plan"] = "plan"
    steps: Annotated[tuple[PlanStep, ...], Field(min_length=1, max_length=MAX_STEPS)]


class CardPart(_BothWays):
    """One action of the assistant, such as a command with its output."""

    type: Literal["card"] = "card"
    kind: CardKind
    subject: Annotated[str, Field(max_length=MAX_CARD_TEXT)]
    """The command, the file, or what was searched for."""
    output: Annotated[str, Field(max_length=MAX_CARD_TEXT)] = ""
    status: CardStatus = "ok"
    id: Annotated[str, Field(max_length=100)] = ""
    """Joins a running card to its result. Set on delivery if it is empty."""


class CallPart(_BothWays):
    """A call of a tool that the participant's own product runs. A reply with one is a round, and its turn goes on."""

    type: Literal["call"] = "call"
    name: Annotated[str, Field(min_length=1, max_length=200)]
    input: dict[str, JsonValue]


WorkPart = PlanPart | CardPart
"""These are shown above a reply's text, and are no part of the reply that is logged."""
_Extras = DataPart | EditPart | ChangePart | ChoicesPart | ImagePart | AttachmentPart | CallPart | WorkPart
Extra = Annotated[_Extras, Field(discriminator="type")]
"""What a reply can have besides text."""
Part = Annotated[
    TextPart | ContextPart | ErrorsPart | PageStatePart | SpeechPart | _Extras, Field(discriminator="type")
]
Parts = tuple[Part, ...]
P = TypeVar("P", bound=Record)


def parts_of(text: str, data: JsonValue = None) -> Parts:
    """Return text and data as parts."""
    words: Parts = (TextPart(text=text),) if text else ()
    return words if data is None else (*words, DataPart(data=data))


def only(kind: type[P], parts: Parts) -> list[P]:
    """Return the parts of one class."""
    return [part for part in parts if isinstance(part, kind)]


def text_of(parts: Parts) -> str:
    """Return the text of these parts."""
    return "".join(part.text for part in parts if isinstance(part, TextPart))


def data_of(parts: Parts) -> JsonValue:
    """Return the data of these parts, or None."""
    return next((part.data for part in parts if isinstance(part, DataPart)), None)


def extras_of(parts: Parts) -> Parts:
    """Return all parts but the text."""
    return tuple(part for part in parts if not isinstance(part, TextPart))


def work_of(parts: Iterable[Part]) -> tuple[WorkPart, ...]:
    """Return the plans and cards."""
    return tuple(part for part in parts if isinstance(part, WorkPart))


def without_work(parts: Parts) -> Parts:
    """Return all parts but the plans and cards."""
    return tuple(part for part in parts if not isinstance(part, WorkPart))


def work_key(part: WorkPart) -> str:
    """Return what all versions of one plan or card have in common."""
    return part.id if isinstance(part, CardPart) else part.type


def fenced(code: str, language: str = "") -> str:
    """Return the code as one Markdown block, whatever backticks it holds."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", code))])
    return f"{fence}{language}\n{code}\n{fence}"


def worded(parts: Parts) -> str:
    """Return the text, data, choices, calls and the names of files, for a model to read."""
    data = [fenced(json.dumps(part.data, ensure_ascii=False), "json") for part in only(DataPart, parts)]
    choices = [f"[Buttons: {' | '.join(part.options)}]" for part in only(ChoicesPart, parts)]
    calls = [f"[Call: {part.name} {json.dumps(part.input, ensure_ascii=False)}]" for part in only(CallPart, parts)]
    files = [f"[Attached: {part.name}]" for part in only(AttachmentPart, parts) if part.cell is None]
    return "\n\n".join(filter(None, [text_of(parts), *data, *choices, *calls, *files]))
