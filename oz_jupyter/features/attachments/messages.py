"""How a file travels over a socket: in small pieces, one at a time, so that messages can pass between them."""

from typing import Annotated, Literal

from pydantic import Field

from oz_jupyter.core.commands import Request
from oz_jupyter.core.parts import AttachmentName, Id, Sha256
from oz_jupyter.features.attachments.limits import LARGEST_PIECE


class UploadAttachment(Request):
    """A piece of a file. The `Ack` has the `attachment` once it is stored, and until then how much was `received`."""

    roles = ("participant", "operator")
    type: Literal["upload"] = "upload"
    session: str | None = None
    upload: Id
    """The same for each piece of one file, also after a reload."""
    name: AttachmentName
    media_type: Annotated[str, Field(max_length=200)] = ""
    """What the sender takes it for."""
    size: Annotated[int, Field(ge=0)]
    offset: Annotated[int, Field(ge=0)]
    base64: Annotated[str, Field(max_length=LARGEST_PIECE // 3 * 4)]


class ReadAttachment(Request):
    """The `Ack` has a piece of an attachment or of its rendition, as `base64`."""

    roles = ("participant", "operator", "observer")
    type: Literal["read attachment"] = "read attachment"
    session: str | None = None
    sha256: Sha256
    offset: Annotated[int, Field(ge=0, le=2**40)] = 0
    length: Annotated[int, Field(gt=0, le=LARGEST_PIECE)] = LARGEST_PIECE
