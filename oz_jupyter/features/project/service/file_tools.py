"""Carries out a backend's calls of the tools in `tools.py`. They act on the attempt's copy, and touch no disk."""

import posixpath
import secrets

from pydantic import JsonValue

from oz_jupyter.backends.contract import ToolEnd, ToolStart
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.record import Record, build
from oz_jupyter.core.settings.permissions import Action
from oz_jupyter.core.state.agents import Work
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.storable import well_formed
from oz_jupyter.core.tools import ToolResult
from oz_jupyter.engine.agents.reporter import tool_event
from oz_jupyter.engine.session_context import SessionContext
from oz_jupyter.features.project.contents import text_in
from oz_jupyter.features.project.limits import check_path, check_size, check_totals
from oz_jupyter.features.project.service.agent_copy import AgentCopy
from oz_jupyter.features.project.state import store_of
from oz_jupyter.features.project.tools import (
    FILE_TOOLS,
    READING,
    DeleteFileCall,
    EditFileCall,
    ListFilesCall,
    MoveFileCall,
    ReadFileCall,
    WriteFileCall,
)

_LONGEST_READ = 200_000


async def call_file_tool(
    context: SessionContext, work: Work, copy: AgentCopy, name: str, arguments: JsonValue
) -> ToolResult:
    """Gate, run and log one call."""
    call = f"call-{secrets.token_hex(6)}"
    await context.record(lambda: [tool_event(ToolStart(call, name, arguments), work, context.redactor)])
    try:
        parsed = read_call(name, arguments)
        paths = tuple(path for key, path in parsed if key in ("path", "to"))
        action = Action("read" if name in READING else "write", name, arguments, paths, harmless=True)
        refusal = await context.permit(work, action, isolated=False)
        result = (
            ToolResult("denied", refusal)
            if refusal
            else ToolResult("ok", FileTools(context.session, copy).carry_out(parsed))
        )
    except OzError as error:
        result = ToolResult("error", str(error))
    await context.record(lambda: [tool_event(ToolEnd(call, result.outcome, result.output), work, context.redactor)])
    return result


def read_call(name: str, arguments: JsonValue) -> Record:
    """Return a call's arguments, checked and with their paths tidied."""
    if not isinstance(arguments, dict):
        raise OzError("The arguments are no JSON object.")
    given = {key: value for key, value in arguments.items() if value is not None}
    paths = {
        key: posixpath.normpath(path) for key, path in given.items() if key in ("path", "to") and isinstance(path, str)
    }
    return build(FILE_TOOLS[name], given | paths)


class FileTools:
    """The file tools, on one copy of a project."""

    def __init__(self, session: SessionState, copy: AgentCopy) -> None:
        self._store = store_of(session)
        self._copy = copy

    def carry_out(self, call: Record) -> str:
        """Return the call's result, or raise `OzError` with what to tell the model."""
        match call:
            case ListFilesCall():
                start, written = "" if call.path in ("", ".", "/") else f"{call.path}/", self._copy.written
                paths = (path for path in {*self._copy.files, *written} if written.get(path, b"") is not None)
                return "\n".join(sorted(path for path in paths if path.startswith(start))) or "There are no files."
            case ReadFileCall():
                text = self._text(call.path)
                return text if len(text) <= _LONGEST_READ else f"{text[:_LONGEST_READ]}\n[The rest of the file is cut.]"
            case WriteFileCall():
                self._write(call.path, well_formed(call.content).encode())
            case EditFileCall():
                self._edit(call)
            case MoveFileCall():
                content = self._content(call.path)
                if self._copy.written.get(call.to, self._copy.files.get(call.to)) is not None:
                    raise OzError(f"There is a file {call.to} already.")
                self._write(call.to, content)
                self._copy.written[call.path] = None
            case DeleteFileCall():
                self._content(call.path)
                self._copy.written[call.path] = None
        return "Done."

    def _edit(self, call: EditFileCall) -> None:
        text, old, new = self._text(call.path), call.old, well_formed(call.new)
        if "\r\n" in text and "\r" not in old + new:  # Models write one line end, whatever the file has.
            old, new = old.replace("\n", "\r\n"), new.replace("\n", "\r\n")
        if not old or (count := text.count(old)) == 0:
            raise OzError(f"That passage is not in {call.path}. Read the file, and copy the passage exactly.")
        if count > 1:
            raise OzError(f"That passage is in {call.path} {count} times. Give more of the lines around it.")
        self._write(call.path, text.replace(old, new).encode())

    def _content(self, path: str) -> bytes:
        content = self._copy.written.get(path, self._store.read_or_none(self._copy.files.get(path)))
        if content is None:
            raise OzError(f"There is no file {path!r} in the project. Call list_files.")
        return content

    def _text(self, path: str) -> str:
        if (text := text_in(self._content(path))) is None:
            raise OzError(f"{path} is not UTF-8 text.")
        return text

    def _write(self, path: str, content: bytes) -> None:
        check_path(path)
        check_size(path, len(content))
        written = self._copy.written | {path: content}
        check_totals(len(written), sum(len(content or b"") for content in written.values()))
        self._copy.written = written
