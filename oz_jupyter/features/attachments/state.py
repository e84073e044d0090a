"""The files that a session has stored, and which of them a backend could not see."""

from dataclasses import dataclass, field

from pydantic import JsonValue

from oz_jupyter.core.events.base import Body, Content, Event
from oz_jupyter.core.events.drafts import AttachmentsUnseen
from oz_jupyter.core.parts import AttachmentPart, only
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.tables import Folds, turn_of

folds = Folds()


class AttachmentStored(Body):
    """A file is in the session's folder, so a message or a reply can name it."""

    kind = "attachment.stored"
    upload: Content[str] = ""
    file: Content[AttachmentPart | None] = None
    objection: Content[str | None] = None
    """What the leak check found in its text. Rules cannot read a file, so this is decided as it is stored."""

    def plain(self) -> dict[str, JsonValue]:
        return self.file.model_dump(include={"name", "media_type", "size", "sha256"}) if self.file else {}


@dataclass(slots=True)
class StoredAttachments(Slice):
    """A session's files by the ids of their uploads. The participant's are apart, so that they can name no other."""

    participants: dict[str, AttachmentPart] = field(default_factory=dict)
    others: dict[str, AttachmentPart] = field(default_factory=dict)
    objections: dict[str, str] = field(default_factory=dict)
    """By the file's hash."""

    def side(self, *, participant: bool) -> dict[str, AttachmentPart]:
        """Return the uploads of the participant, or of everybody else."""
        return self.participants if participant else self.others

    def usable(self, *, participant: bool) -> list[AttachmentPart]:
        """Return the files that the participant, or anybody else, may send."""
        return [*self.participants.values(), *(() if participant else self.others.values())]


@dataclass(slots=True)
class UnseenAttachments(Slice):
    """The names of the backends that could not see each of a turn's attachments, by its hash."""

    backends: dict[str, list[str]] = field(default_factory=dict)


@folds.on(AttachmentStored)
def _stored(session: SessionState, body: AttachmentStored, event: Event) -> None:
    if body.file:
        stored = StoredAttachments.of(session)
        stored.side(participant=event.actor == "participant")[body.upload] = body.file
        stored.objections |= {body.file.sha256: body.objection} if body.objection else {}


@folds.on(AttachmentsUnseen)
def _unseen(session: SessionState, body: AttachmentsUnseen, event: Event) -> None:
    turn = turn_of(session, event)
    backend, unseen = turn.attempts[body.attempt - 1].backend, UnseenAttachments.of(turn).backends
    unseen |= {file: list(dict.fromkeys([*unseen.get(file, ()), backend])) for file in body.files}


def may_read(session: SessionState, sha256: str, *, participant: bool) -> bool:
    """Return whether a content is the reader's to fetch. A participant has only what they sent or were sent."""
    files = StoredAttachments.of(session).usable(participant=participant)
    files += [part for turn in session.turns.values() for part in only(AttachmentPart, turn.prompt or ())]
    files += [part for turn in session.turns.values() for part in only(AttachmentPart, turn.reply.shown)]
    return any(sha256 in (file.sha256, file.rendition and file.rendition.sha256) for file in files)
