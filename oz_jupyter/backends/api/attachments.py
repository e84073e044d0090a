"""What a model's API is sent of a conversation's attachments: images as images, and text as text."""

from collections.abc import Collection

from pydantic_ai import exceptions as errors
from pydantic_ai.messages import BinaryContent, UserContent

from oz_jupyter.backends.contract import Setup
from oz_jupyter.backends.media import BAD_REQUESTS, refuses_media
from oz_jupyter.core.parts import AttachmentPart, fenced
from oz_jupyter.core.prompt import Prompt

# In one request. Vendors take 32 MB as base64, and a text must leave room in the model's context.
_MOST_MEDIA, _MEDIA_BYTES, _TEXT_BYTES = 20, 20_000_000, 200_000


class SentAttachments:
    """The contents that one request has. The latest come first, until the room is used up."""

    def __init__(self) -> None:
        self._contents: dict[AttachmentPart, bytes] = {}

    @classmethod
    async def load(cls, setup: Setup, prompt: Prompt, refused: Collection[str]) -> "SentAttachments":
        """Read the files of a prompt and its history, but not those whose hashes the model has `refused`."""
        sent, count, room = cls(), 0, {True: _TEXT_BYTES, False: _MEDIA_BYTES}
        for file in (*prompt.attachments, *(file for past in reversed(prompt.history) for file in past.attachments)):
            source, text = file.rendition or file, file.kind == "text"
            wanted = (file.rendition or file.media_type == "application/pdf") and file.sha256 not in refused
            if wanted and source.size <= room[text] and (text or count < _MOST_MEDIA):
                sent._contents[file] = await setup.read_attachment(source)
                count, room[text] = count + (not text), room[text] - source.size
        return sent

    def has(self, file: AttachmentPart) -> bool:
        """Return whether the model gets a file's content."""
        return file in self._contents

    def content(self, files: tuple[AttachmentPart, ...]) -> list[UserContent]:
        """Return what goes before the words of a message that has these files."""
        pieces: list[UserContent] = []
        for file in files:
            about = f"Output of the cell {file.cell}" if file.cell else f"Attached file: {file.name}"
            if (content := self._contents.get(file)) is None:
                pieces.append(f"[{about}. You cannot open it, and must not guess what it has.]")
            elif file.kind == "text":
                cut = ". This is only its start" if file.rendition and file.rendition.cut else ""
                pieces.append(f"[{about}{cut}]\n{fenced(content.decode())}")
            else:
                pieces += [f"[{about}]", BinaryContent(content, media_type=(file.rendition or file).media_type)]
        return pieces

    def suspects(self, error: BaseException | None) -> set[str]:
        """Return the hashes of the files that a failed request should be tried without: documents, or else images."""
        if not isinstance(error, errors.ModelHTTPError):
            return set()
        if error.status_code not in BAD_REQUESTS and not refuses_media(str(error)):
            return set()
        documents, images = (
            {file.sha256 for file in self._contents if file.kind == kind} for kind in ("other", "image")
        )
        return documents or images
