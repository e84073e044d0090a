"""Refuses a file that the settings or the limits do not allow, or that its sender never uploaded."""

from collections.abc import Sequence

from oz_jupyter.core.commands import Approve, Reply, Send
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.parts import AttachmentPart, only
from oz_jupyter.core.rules.refusals import check_own_parts, session_ended
from oz_jupyter.core.seats import UNAVAILABLE, Seat
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.features.attachments.limits import (
    ALL_ATTACHMENTS,
    MOST_OUTPUTS,
    check_attachment_count,
    check_attachment_size,
)
from oz_jupyter.features.attachments.state import StoredAttachments
from oz_jupyter.features.language.words import phrase


def check_feature(settings: Settings, *, participant: bool) -> None:
    """Refuse an upload that the settings have no use for. With a `context`, a panel uploads plots and tables."""
    if "attachments" not in settings.features and not (participant and settings.notebook_context != "chat"):
        raise _turned_off(participant=participant)


def check_upload(session: SessionState, name: str, size: int, *, participant: bool) -> None:
    """Refuse a file that may not be stored."""
    if session.status != "open":
        raise (OzError(phrase("message_after_end")) if participant else session_ended(session))
    if participant and not session.phase.chatting:
        raise OzError(phrase("chat_closed"))
    check_attachment_size(name, size)
    sizes = {file.sha256: file.size for file in StoredAttachments.of(session).side(participant=participant).values()}
    if size + sum(sizes.values()) > ALL_ATTACHMENTS:
        raise OzError(phrase("attachments_full", file=name, limit=ALL_ATTACHMENTS // 10**6))


def check_message(session: SessionState, seat: Seat, command: Send) -> None:
    """Refuse a message's attachments. What a product may attach is the product's affair."""
    own, participant = [part for part in command.attachments if part.cell is None], seat.role == "participant"
    if own and not seat.product and "attachments" not in session.settings.features:
        raise _turned_off(participant=participant)
    check_attachment_count(len(own))
    if len(command.attachments) - len(own) > MOST_OUTPUTS:
        raise OzError(UNAVAILABLE)
    _check_stored(session, command.attachments, participant=participant)


def check_reply(session: SessionState, command: Reply | Approve) -> None:
    """Refuse the attachments of an operator's reply."""
    files, turn = only(AttachmentPart, command.extras or ()), session.turns.get(command.turn or 0)
    check_attachment_count(len(files))
    _check_stored(session, files, participant=False)
    if any(file.cell for file in files):
        raise OzError("A reply's file cannot be the output of a cell.")
    drafted = [part for draft in (turn.candidates if turn else ()) for part in draft.draft or ()]
    check_own_parts(session, tuple(file for file in files if file not in drafted))


def _check_stored(session: SessionState, files: Sequence[AttachmentPart], *, participant: bool) -> None:
    """The sender chooses only the name. All else must be as the server found it, since panels rely on it."""
    usable = StoredAttachments.of(session).usable(participant=participant)
    for file in files:
        alike = (own for own in usable if own.sha256 == file.sha256)
        if not any(own.model_copy(update={"name": file.name, "cell": file.cell}) == file for own in alike):
            raise OzError(phrase("attachment_lost", file=file.name))


def _turned_off(*, participant: bool) -> OzError:
    if participant:
        return OzError(phrase("no_attachments"))
    return OzError("This session has no attachments. Add them to its features setting.")
