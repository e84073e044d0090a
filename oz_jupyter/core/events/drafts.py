"""The events of an attempt at a draft."""

from typing import Literal

from pydantic import JsonValue

from oz_jupyter.core.events.base import Body, Content, Said
from oz_jupyter.core.settings.settings import AgentSlot

AttemptRole = Literal["generate", "review", "check"]


Failure = Literal["error", "deadline", "interrupted", "budget"]


class PartDrafted(Said):
    """Goes out with the reply, if the draft does."""

    kind = "draft.extended"
    attempt: int


class DraftRequested(Body):
    """The operator's few words, for a backend to write out."""

    kind = "draft.requested"
    gist: Content[str] = ""


class DraftFlagged(Body):
    """A draft may go out only on a person's word."""

    kind = "draft.flagged"
    attempt: int
    reason: Content[str] = ""


class AttachmentsUnseen(Body):
    """An attempt's backend could not take in these of the message's attachments, given by their hashes."""

    kind = "draft.unseen"
    attempt: int
    files: Content[tuple[str, ...]] = ()

    def plain(self) -> dict[str, JsonValue]:
        return {"attempt": self.attempt, "files": len(self.files)}


class DraftStarted(Body):
    """An attempt has begun."""

    kind = "draft.started"
    attempt: int
    backend: str
    rehearsal: bool
    post: AgentSlot = "backend"
    stage: int = 0
    role: AttemptRole = "generate"
    operator: str | None = None


class DraftReady(Said):
    """An attempt has finished its draft."""

    kind = "draft.ready"
    attempt: int
    written: Content[str | None] = None
    """The text as it came, if data was taken out of it."""


class DraftRejected(Body):
    """The operator asked for another attempt, after a draft or a failure."""

    kind = "draft.rejected"
    attempt: int
    note: Content[str | None] = None


class DraftCancelled(Body):
    """An attempt is no longer wanted."""

    kind = "draft.cancelled"
    attempt: int
    cause: Literal["turn closed", "settings changed", "restart", "overtaken"]


class DraftFailed(Body):
    """An attempt has failed. `text` is what it had written by then."""

    kind = "draft.failed"
    attempt: int
    cause: Failure = "error"
    reason: Content[str] = ""
    text: Content[str] = ""
