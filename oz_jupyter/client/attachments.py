"""Uploads a researcher's files, and gives a function backend those of a message."""

import base64
from collections.abc import Iterable
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from uuid import uuid4

from oz_jupyter.client.connection import Connection
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.parts import AttachmentPart
from oz_jupyter.features.attachments.limits import LARGEST_PIECE, check_attachment_count, check_attachment_size
from oz_jupyter.features.attachments.messages import UploadAttachment
from oz_jupyter.files.paths import path_in
from oz_jupyter.log.session_files import SessionFiles

GivenAttachments = Iterable[str | PathLike[str]] | str | PathLike[str]
"""The paths of files."""


@dataclass(frozen=True)
class Attachment:
    """A file that came with a message, as a function backend gets it."""

    name: str
    type: str
    content: bytes = field(repr=False)
    cell: str | None = None

    @classmethod
    def of(cls, files: SessionFiles, part: AttachmentPart) -> "Attachment":
        return cls(part.name, part.media_type, files.read(part.sha256), part.cell)


def upload(connection: Connection, session: str, given: GivenAttachments | None) -> list[AttachmentPart]:
    """Store the files at these paths in a session. All are read before any is sent."""
    paths = list(given) if isinstance(given, Iterable) and not isinstance(given, str | bytes) else [given]
    if given is None:
        return []
    check_attachment_count(len(paths))
    return [_upload(connection, session, *file) for file in [_read(path) for path in paths]]


def _read(given: object) -> tuple[str, bytes]:
    if not isinstance(given, str | PathLike):
        raise OzError(f'Attachments are the paths of files, such as ["plot.png"], and not {type(given).__name__}.')
    path = path_in(Path(), given)
    try:
        check_attachment_size(path.name, path.stat().st_size)
        return path.name, path.read_bytes()
    except OSError as error:
        raise OzError(f"Cannot read {path}: {error.strerror}.") from None


def _upload(connection: Connection, session: str, name: str, content: bytes) -> AttachmentPart:
    file, at = {"session": session, "upload": uuid4().hex, "name": name, "size": len(content)}, 0
    while True:
        piece = base64.b64encode(content[at : at + LARGEST_PIECE]).decode()
        if (answer := connection.request(UploadAttachment, **file, offset=at, base64=piece)).attachment:
            return answer.attachment
        at = answer.received or 0
