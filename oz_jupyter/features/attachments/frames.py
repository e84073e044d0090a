"""The `attachments()` frame."""

from collections.abc import Iterator
from typing import NamedTuple

from oz_jupyter.core.columns import Column, FrameTable, SessionRecord
from oz_jupyter.core.parts import AttachmentPart, only
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.features.attachments.state import UnseenAttachments
from oz_jupyter.features.procedure.placement import TURN, Placement, keys, turn_rows


class AttachmentRow(NamedTuple):
    """A row of `attachments()`."""

    place: Placement
    turn: TurnState
    file: AttachmentPart
    by: str


def _rows(record: SessionRecord) -> Iterator[AttachmentRow]:
    for place, turn in turn_rows(record):
        for file in only(AttachmentPart, turn.prompt or ()):
            yield AttachmentRow(place, turn, file, "participant")
        drafted = {file.sha256 for attempt in turn.attempts for file in only(AttachmentPart, attempt.draft or ())}
        for file in only(AttachmentPart, turn.reply.shown):
            yield AttachmentRow(place, turn, file, "backend" if file.sha256 in drafted else "operator")


def _unseen_by(row: AttachmentRow) -> str | None:
    backends = UnseenAttachments.of(row.turn).backends.get(row.file.sha256)
    return ", ".join(backends) if backends and row.by == "participant" else None


ATTACHMENTS = FrameTable[AttachmentRow](
    "attachments",
    "a file that went with a message or a reply",
    (
        *keys(),
        Column("turn", "int", TURN, lambda r: r.turn.number),
        Column("by", "text", "Who attached it: `participant`, `operator` or `backend`", lambda r: r.by),
        Column("name", "text", "The file's name", lambda r: r.file.name),
        Column("type", "text", "Its media type, such as `image/png`", lambda r: r.file.media_type),
        Column("size", "int", "Its bytes as stored, so for an image without its metadata", lambda r: r.file.size),
        Column("width", "int?", "Of an image, in pixels", lambda r: r.file.width),
        Column("height", "int?", "Of an image, in pixels", lambda r: r.file.height),
        Column("cell", "text", "For a plot or a table that `context` shared, its cell's id", lambda r: r.file.cell),
        Column("unseen_by", "text", "The backends that drafted for this turn and could not see it", _unseen_by),
        Column(
            "sha256", "text", "The hash of its bytes, which `study.attachment(row)` returns", lambda r: r.file.sha256
        ),
    ),
    _rows,
    lambda row: row.turn.seq,
)
