"""Stores a session's files: first the bytes, and then the event that names them."""

import asyncio
from collections.abc import Callable
from functools import partial

from pydantic import JsonValue

from oz_jupyter.core.events.base import Actor, PendingEvent
from oz_jupyter.core.parts import AttachmentPart, parts_of
from oz_jupyter.core.rules.holds import objection
from oz_jupyter.core.state.agents import Work
from oz_jupyter.core.tools import ToolResult
from oz_jupyter.engine.service import EngineApi, Service
from oz_jupyter.engine.session_context import SessionContext
from oz_jupyter.engine.session_service import Rest, SessionService
from oz_jupyter.engine.storing import store_files
from oz_jupyter.features.attachments.checks import check_upload
from oz_jupyter.features.attachments.service.calls import attach_file
from oz_jupyter.features.attachments.service.uploads import Uploads
from oz_jupyter.features.attachments.state import AttachmentStored, StoredAttachments
from oz_jupyter.features.attachments.tool import ATTACH_TOOL
from oz_jupyter.log.store import WriteError
from oz_jupyter.runner.workspace import Workspace


class SessionAttachments(SessionService):
    """One session's uploads, and its backends' calls of the tool that attaches a file."""

    def __init__(self, context: SessionContext, decoding: asyncio.Lock) -> None:
        self.uploads = Uploads()
        self._context = context
        self._decoding = decoding
        self._storing: set[asyncio.Task[AttachmentPart]] = set()
        self._workspaces: dict[str, Workspace | None] = {}

    async def store(self, actor: Actor, upload: str, name: str, media_type: str, content: bytes) -> AttachmentPart:
        """Check, clean and store a file, and return it once it is logged. This goes on if the caller is cancelled."""
        task = asyncio.create_task(self._store(actor, upload, name, media_type, content))
        self._storing.add(task)
        task.add_done_callback(self._storing.discard)
        return await asyncio.shield(task)

    async def before_draft(self, work: Work, workspace: Workspace | None) -> Rest | None:
        self._workspaces[work.attempt.slot] = workspace
        return None

    async def call_tool(self, work: Work | None, name: str, arguments: JsonValue) -> ToolResult | None:
        if name != ATTACH_TOOL or "attachments" not in self._context.session.settings.features:
            return None
        if work is None:
            return ToolResult("error", "This tool works only in a reply to the participant.")
        workspace = self._workspaces.get(work.attempt.slot)
        return await attach_file(self._context, work, workspace, arguments, partial(self.store, "backend"))

    async def rest(self) -> None:
        self.uploads.clear()

    async def close(self) -> None:
        self.uploads.clear()
        await asyncio.gather(*self._storing, return_exceptions=True)

    async def _store(self, actor: Actor, upload: str, name: str, media_type: str, content: bytes) -> AttachmentPart:
        context, session, participant = self._context, self._context.session, actor == "participant"
        check = partial(check_upload, session, name, len(content), participant=participant)
        async with self._decoding:
            check()
            stored, contents = await asyncio.to_thread(self._prepare, upload, name, media_type, content, actor)
        try:
            await store_files(context.study, context.event_store, session, *contents, check=check)
        except WriteError as error:
            context.warn(str(error))
            raise
        await context.event_store.apply(session.id, partial(self._log_once, check, stored, actor))
        assert stored.file
        return stored.file

    def _prepare(
        self, upload: str, name: str, media_type: str, content: bytes, actor: Actor
    ) -> tuple[AttachmentStored, list[bytes]]:
        from oz_jupyter.features.attachments.service.preparing import prepare  # Pillow is slow to load.

        part, contents, text = prepare(name, media_type, content)
        reason = objection(self._context.session, parts_of(text)) if text and actor != "participant" else None
        return AttachmentStored(upload=upload, file=part, objection=reason), contents

    def _log_once(self, check: Callable[[], None], stored: AttachmentStored, actor: Actor) -> list[PendingEvent]:
        if stored.upload in StoredAttachments.of(self._context.session).side(participant=actor == "participant"):
            return []
        check()
        return [PendingEvent(stored, actor=actor)]


class AttachmentService(Service):
    """Gives each session its attachments. One image is decoded at a time, since a photograph takes 200 MB."""

    def __init__(self, engine: EngineApi) -> None:
        super().__init__(engine)
        self._decoding = asyncio.Lock()

    def attach(self, context: SessionContext) -> SessionService:
        return SessionAttachments(context, self._decoding)
