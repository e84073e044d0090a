"""Oz's record of an agent's conversation, which shows whether a transcript can be resumed."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from pydantic import BaseModel, Field, JsonValue

from oz_jupyter.files.home import read_json

_FILE = "conversation.json"
_LAST_CHARACTERS = 40


class ConversationRecord(BaseModel):
    """The id and last exchange of an agent's conversation, kept in the agent's folder."""

    id: str = Field(default_factory=lambda: str(uuid4()))
    last_line: str | None = None
    """What was pasted for the last finished draft."""
    last_words: str = ""
    incomplete: bool = False
    """It replaced one that was lost, and has not yet been told what was said there."""

    @classmethod
    def load(cls, folder: Path) -> "ConversationRecord | None":
        return read_json(cls, folder / _FILE)

    def save(self, folder: Path) -> None:
        # Not flushed to the disk, which would hold up every turn. One that a power cut tears is not resumed.
        (folder / _FILE).unlink(missing_ok=True)  # ext4 flushes a file that is written over.
        (folder / _FILE).write_text(self.model_dump_json(), encoding="utf-8")

    def note(self, line: str, draft: str) -> None:
        self.last_line, self.incomplete = line, False
        self.last_words = draft.strip().rpartition("\n\n")[2].strip()[-_LAST_CHARACTERS:]

    def is_in(self, transcript: bytes) -> bool:
        """Return whether the transcript has the last exchange. A harness that was killed may not have written it."""
        asked = False
        for record in transcript.split(b"\n"):
            with suppress(ValueError, RecursionError):
                texts = list(_texts(json.loads(record)))
                if self.last_line and any(
                    text.startswith(self.last_line) for text in texts
                ):  # Marks for images may follow.
                    asked = True
                elif asked and any(text.rstrip().endswith(self.last_words) for text in texts):
                    return True
        return False


def _texts(value: JsonValue) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
