"""How attachments join the core."""

from collections.abc import Iterator, Sequence
from typing import Self

from oz_jupyter.core.commands import Approve, Reply, Send, SessionCommand
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.feature import Feature, TurnViewPart
from oz_jupyter.core.feature_list import first
from oz_jupyter.core.parts import AttachmentPart, Parts, only
from oz_jupyter.core.prompt import Brief
from oz_jupyter.core.report import SetupTopic
from oz_jupyter.core.rules.destinations import destination
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.settings.design import Design
from oz_jupyter.core.settings.settings import AgentSlot, Settings
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.features.attachments import state
from oz_jupyter.features.attachments.checks import check_message, check_reply
from oz_jupyter.features.attachments.frames import ATTACHMENTS
from oz_jupyter.features.attachments.messages import ReadAttachment, UploadAttachment
from oz_jupyter.features.attachments.state import StoredAttachments, UnseenAttachments, folds
from oz_jupyter.features.attachments.tool import with_attach_tool


class AttachmentsTurnView(TurnViewPart):
    unseen: dict[str, list[str]]
    """The backends that could not see each of the message's attachments, by its hash."""

    @classmethod
    def of(cls, session: SessionState, turn: TurnState) -> Self:
        return cls(unseen=UnseenAttachments.of(turn).backends)


class AttachmentsFeature(Feature):
    events = state
    folds = folds
    requests = (UploadAttachment, ReadAttachment)
    turn_view = AttachmentsTurnView
    tables = (ATTACHMENTS,)
    service = "oz_jupyter.features.attachments.service.session:AttachmentService"

    def before_command(self, session: SessionState, seat: Seat, command: SessionCommand) -> list[PendingEvent]:
        if isinstance(command, Send) and command.attachments:
            check_message(session, seat, command)
        elif isinstance(command, Reply | Approve) and command.extras:
            check_reply(session, command)
        return []

    def brief(self, session: SessionState, slot: AgentSlot, brief: Brief) -> Brief:
        return with_attach_tool(brief) if "attachments" in session.settings.features and brief.drafts_turns else brief

    def objection(self, session: SessionState, parts: Parts, model: str | None) -> str | None:
        found = (
            (file, StoredAttachments.of(session).objections.get(file.sha256)) for file in only(AttachmentPart, parts)
        )
        return first(reason and f"{reason} That is in {file.name}." for file, reason in found)

    def describe(self, topic: SetupTopic, design: Design, used: Sequence[Settings]) -> Iterator[str]:
        attaching = [settings for settings in used if "attachments" in settings.features]
        if topic == "delivery" and attaching:
            yield "Participants could attach images and other files to their messages, and replies could carry files."
        if topic == "activity" and any(settings.notebook_context != "chat" for settings in used):
            yield "The plots and tables of the cells that go with a message."
        if topic == "activity" and attaching:
            yield (
                "Every image and file that is sent in the chat, with its name. Location and camera data are removed "
                "from images before they are stored. Other files, such as documents, audio and video, are stored as "
                "they are, and may identify their author."
            )
        if topic == "sent":
            backends = (backend for settings in attaching for backend in settings.slots.values())
            for where in dict.fromkeys(filter(None, map(destination, backends))):
                yield f"The participant's attachments, and the plots of any shared cells, go to {where}."
