"""Carries out a backend's call of the tool that attaches a file to its draft."""

import copy
import re
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress

from pydantic import JsonValue

from oz_jupyter.backends.contract import ToolEnd, ToolStart
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.names import plain_file_name
from oz_jupyter.core.parts import AttachmentPart, only
from oz_jupyter.core.record import build
from oz_jupyter.core.rules import delivery
from oz_jupyter.core.rules.holds import rewritten
from oz_jupyter.core.settings.permissions import Action
from oz_jupyter.core.state.agents import Work
from oz_jupyter.core.tools import ToolResult
from oz_jupyter.engine.agents.reporter import tool_event
from oz_jupyter.engine.session_context import SessionContext
from oz_jupyter.features.attachments.limits import LARGEST_ATTACHMENT, check_attachment_count
from oz_jupyter.features.attachments.tool import ATTACH_TOOL, AttachFile
from oz_jupyter.features.project.limits import folders_of
from oz_jupyter.runner.workspace import Workspace

StoreFile = Callable[[str, str, str, bytes], Awaitable[AttachmentPart]]


async def attach_file(
    context: SessionContext, work: Work, workspace: Workspace | None, arguments: JsonValue, store: StoreFile
) -> ToolResult:
    """Log and carry out one call. `store` takes an id, a name, a media type and the content."""
    call, given = f"call-{secrets.token_hex(6)}", arguments if isinstance(arguments, dict) else {}
    # The content is stored once, as the file.
    named = {key: value for key, value in given.items() if key != "text"}
    await context.record(lambda: [tool_event(ToolStart(call, ATTACH_TOOL, named), work, context.redactor)])
    try:
        clean = {key: context.redactor.json(value) for key, value in given.items() if value is not None}
        wanted = build(AttachFile, clean)
        path = re.sub(r"^(/.*?/workspace/|\./)", "", wanted.path)
        action = Action("read" if path else "cell", ATTACH_TOOL, named, (path,) if path else (), harmless=True)
        if refusal := await context.permit(work, action, isolated=False):
            result = ToolResult("denied", refusal)
        else:
            check_attachment_count(1 + len(only(AttachmentPart, tuple(work.attempt.extras.values()))))
            content = await _read(workspace, path) if path else wanted.text.encode()
            part = await store(call, plain_file_name(wanted.name), "", _fit_to_show(context, content))
            await context.record(lambda: delivery.extend(context.session, work, part))
            result = ToolResult("ok", "It will go with your reply.")
    except (OzError, OSError) as error:
        result = ToolResult("error", str(error))
    await context.record(lambda: [tool_event(ToolEnd(call, result.outcome, result.output), work, context.redactor)])
    return result


async def _read(workspace: Workspace | None, path: str) -> bytes:
    if workspace is None:
        raise OzError("You have no working directory. Give the file's text.")
    # A scan follows no link, and finds nothing outside. It is a copy's, since a project relies on the last scan.
    found = await copy.copy(workspace).scan(list(folders_of(path)), 0)
    if path not in found.files:
        raise OzError(f"There is no file {path} in your working directory.")
    return (await workspace.read([path], LARGEST_ATTACHMENT, LARGEST_ATTACHMENT))[path]


def _fit_to_show(context: SessionContext, content: bytes) -> bytes:
    """A text loses keys and backstage paths, as a draft's words do."""
    with suppress(UnicodeDecodeError):
        return rewritten(context.session, context.redactor.text(content.decode())).encode()
    return content
