"""Finds what a file is from its bytes, and makes what is stored of it. Each call blocks."""

import hashlib
import mimetypes
import re
from pathlib import PurePosixPath
from typing import NamedTuple

from oz_jupyter.core.parts import AttachmentKind, AttachmentPart, Rendition
from oz_jupyter.features.attachments.limits import LONGEST_TEXT
from oz_jupyter.features.attachments.service.images import Encoded, clean_image, unreadable_image
from oz_jupyter.files.text import likely_text

_UNKNOWN = "application/octet-stream"
# Python's own table, which is the same on every computer, lacks some of these in some versions.
_TYPES = mimetypes.MimeTypes().types_map[True] | {
    **{".m4a": "audio/mp4", ".ogg": "audio/ogg", ".flac": "audio/flac", ".wav": "audio/wav", ".md": "text/markdown"},
    **{".webp": "image/webp", ".dng": "image/x-adobe-dng", ".jxl": "image/jxl"},
}
_SUFFIXES = {"image/png": ".png", "image/jpeg": ".jpg", "image/gif": ".gif", "image/webp": ".webp"}
_HEIF = re.compile(rb"....ftyp(hei[cxms]|hev[cx]|mif1|msf1|avi[fs]|crx )", re.DOTALL)
_PLAYED: tuple[AttachmentKind, ...] = ("audio", "video")


class PreparedAttachment(NamedTuple):
    """A file that is ready to be stored."""

    part: AttachmentPart
    contents: list[bytes]
    """The file, and any rendition."""
    text: str | None = None
    """All of a text file."""


def prepare(name: str, claimed: str, content: bytes) -> PreparedAttachment:
    """Return what to store of a file. `claimed` is the sender's media type. Raises `OzError` for a bad image."""
    if image := clean_image(name, content):
        media_type = image.whole.media_type
        if _TYPES.get(_suffix(name)) != media_type:
            name = f"{PurePosixPath(name).stem if _suffix(name) in _TYPES else name}{_SUFFIXES[media_type]}"
        part = _part(name, image.whole, "image", image.rendition)
        sized = part.model_copy(update={"width": image.width, "height": image.height})
        return PreparedAttachment(sized, [image.whole.content, image.rendition.content])
    media_type = _media_type(name, claimed)
    if _HEIF.match(content) or (media_type.startswith("image/") and media_type != "image/svg+xml"):
        raise unreadable_image(name)
    if content.startswith(b"%PDF-"):
        return PreparedAttachment(_part(name, Encoded(content, "application/pdf"), "other"), [content])
    played = next((kind for kind in _PLAYED if media_type.startswith(f"{kind}/")), None)
    if (text := likely_text(content)) is None:
        media_type = _UNKNOWN if media_type == "application/pdf" else media_type
        return PreparedAttachment(_part(name, Encoded(content, media_type), played or "other"), [content])
    # Browsers call TypeScript a video, and on Windows a CSV file a spreadsheet.
    media_type = _TYPES.get(_suffix(name), media_type)
    textual = re.search(r"^text/|json|xml|script|x-sh|x-tex", media_type)
    whole, start = Encoded(content, media_type if textual else "text/plain"), text[:LONGEST_TEXT].encode()
    part = _part(name, whole, "text", Encoded(start, "text/plain"), cut=len(text) > LONGEST_TEXT)
    return PreparedAttachment(part, [content, start], text)


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _media_type(name: str, claimed: str) -> str:
    claimed = claimed.partition(";")[0].strip().lower()
    if claimed != _UNKNOWN and re.fullmatch(r"[a-z]+/[a-z0-9.+-]+", claimed):
        return claimed
    return _TYPES.get(_suffix(name), _UNKNOWN)


def _part(
    name: str, whole: Encoded, kind: AttachmentKind, shown: Encoded | None = None, *, cut: bool = False
) -> AttachmentPart:
    def facts(file: Encoded) -> dict[str, object]:
        return {
            "sha256": hashlib.sha256(file.content).hexdigest(),
            "media_type": file.media_type,
            "size": len(file.content),
        }

    rendition = shown and Rendition.model_validate(facts(shown) | {"cut": cut})
    return AttachmentPart.model_validate(facts(whole) | {"name": name, "kind": kind, "rendition": rendition})
