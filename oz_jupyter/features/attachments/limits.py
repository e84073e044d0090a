"""How much can be attached. The limits are listed in `docs/attachments.md`."""

from oz_jupyter.core.errors import OzError
from oz_jupyter.features.language.words import phrase

LARGEST_ATTACHMENT = 20_000_000
MOST_ATTACHMENTS = 10
"""With one message or reply."""
MOST_OUTPUTS = 6
"""Plots and tables of cells, with one message."""
ALL_ATTACHMENTS = 200_000_000
"""Of one session, for the participant and for the other side."""
MOST_PIXELS = 60_000_000
"""Of all an image's frames together. A small file can claim so many that decoding it would fill the memory."""
LONGEST_TEXT = 50_000
"""The characters of a text file that a panel shows and a model is sent."""
LARGEST_PIECE = 144_000
"""The bytes of a file in one frame."""


def check_attachment_size(name: str, size: int) -> None:
    """Refuse a file that is empty or too large."""
    if not size:
        raise OzError(phrase("attachment_empty", file=name))
    if size > LARGEST_ATTACHMENT:
        raise OzError(phrase("attachment_too_large", file=name, limit=LARGEST_ATTACHMENT // 10**6))


def check_attachment_count(count: int) -> None:
    """Refuse too many files at once."""
    if count > MOST_ATTACHMENTS:
        raise OzError(phrase("too_many_attachments", limit=MOST_ATTACHMENTS))
