"""Gives each attempt a copy of the project, and makes what its agent changes a part of the draft."""

import asyncio

from pydantic import JsonValue

from oz_jupyter.backends.contract import BackendError
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.rules import delivery
from oz_jupyter.core.rules.holds import rewritten
from oz_jupyter.core.settings.backend import Backend
from oz_jupyter.core.settings.settings import AgentSlot
from oz_jupyter.core.state.agents import Work
from oz_jupyter.core.tools import ToolResult
from oz_jupyter.engine.named_files import FileRequest, LoadedFiles
from oz_jupyter.engine.service import EngineApi, Service
from oz_jupyter.engine.session_context import SessionContext
from oz_jupyter.engine.session_service import Rest, SessionService
from oz_jupyter.features.project.changes import compose
from oz_jupyter.features.project.merging import lines_of
from oz_jupyter.features.project.service.agent_copy import AgentCopy
from oz_jupyter.features.project.service.file_tools import call_file_tool
from oz_jupyter.features.project.service.opening import ProjectOpener
from oz_jupyter.features.project.service.running import ProjectRunner
from oz_jupyter.features.project.service.starter import list_starter
from oz_jupyter.features.project.settings import ProjectSettings, has_project
from oz_jupyter.features.project.state import carried_change, project_of, shared_project, store_of
from oz_jupyter.features.project.tools import FILE_TOOLS
from oz_jupyter.runner.workspace import Workspace


class ProjectService(Service):
    """Refuses a folder that cannot be a project, before a participant meets it."""

    def __init__(self, engine: EngineApi) -> None:
        super().__init__(engine)
        self._sessions: dict[str, SessionProject] = {}

    async def load(self, request: FileRequest) -> LoadedFiles | None:
        if (folder := ProjectSettings.of(request.after).project) and request.names("project"):
            await asyncio.to_thread(list_starter, self.engine.folder, request.design, folder)
            if request.session in self._sessions and request.after == request.before:
                self._sessions[request.session].opener.look_again()
        return None

    def attach(self, context: SessionContext) -> SessionService:
        self._sessions[context.session.id] = SessionProject(context)
        return self._sessions[context.session.id]


class SessionProject(SessionService):
    """One session's project."""

    def __init__(self, context: SessionContext) -> None:
        self.runner = ProjectRunner(context)
        self.opener = ProjectOpener(context)
        self._context = context
        self._session = context.session
        self._copies: dict[AgentSlot, tuple[Work, AgentCopy]] = {}

    @property
    def busy(self) -> bool:
        return self.opener.busy

    @property
    def restores(self) -> bool:
        return has_project(self._session.settings)

    def notice(self) -> None:
        self.opener.notice()

    def attend(self, *, arrived: bool) -> None:
        if arrived:
            self.opener.look_again()

    async def ready(self) -> None:
        await self.opener.finish()

    async def settle(self) -> None:
        await self.ready()

    async def before_draft(self, work: Work, workspace: Workspace | None) -> Rest | None:
        self._copies.pop(work.attempt.slot, None)
        if project := shared_project(self._session):
            judges_or_revises = work.attempt.stage or (work.turn.pipeline and work.turn.pipeline.feedback is not None)
            carried = carried_change(work.turn) if judges_or_revises else None
            copy = AgentCopy(self._session, project, work.attempt.definition, workspace, carried)
            self._copies[work.attempt.slot] = work, copy
            if await copy.catch_up():
                return copy.lay_out  # Looking at every file takes a while, and seldom finds anything.
            await copy.lay_out()
        return None

    async def after_draft(self, work: Work, *, wrote: bool) -> None:
        (_, copy), session = self._copies.pop(work.attempt.slot, (None, None)), self._session
        if copy is None or work.attempt.role != "generate" or session.settings.edits == "off":
            return
        try:
            changes = {
                path: self._cleaned(copy, path, content)
                for path, content in (await copy.changes(on_disk=wrote)).items()
            }
            bases = {path: copy.files.get(path) for path in changes}
            stored, change = compose(session, copy.project, changes, "backend", copy.carried, bases)
        except OzError as error:
            raise BackendError(f"The agent's change does not fit the project. {error}") from None
        if change:
            await self._context.record(lambda: [*stored, *delivery.extend(session, work, change)])

    async def restore(self, workspace: Workspace, backend: Backend) -> None:
        project = project_of(self._session)
        await workspace.keep_only(project.files if project else ())  # Also what is ignored, which no diff shows.
        if project:
            await AgentCopy(self._session, project, backend, workspace).lay_out()

    async def call_tool(self, work: Work | None, name: str, arguments: JsonValue) -> ToolResult | None:
        if name not in FILE_TOOLS or not has_project(self._session.settings):
            return None
        theirs, copy = self._copies.get(work.attempt.slot, (None, None)) if work else (None, None)
        if work is None or copy is None or theirs is not work:
            return ToolResult("error", "The project is not available just now.")
        return await call_file_tool(self._context, work, copy, name, arguments)

    async def close(self) -> None:
        self._copies.clear()
        await self.runner.close()

    def _cleaned(self, copy: AgentCopy, path: str, content: bytes | None) -> bytes | None:
        """Return a file with no key, and no backstage path, in the lines that the agent wrote."""
        if not content or not (lines := lines_of(content)):
            return content
        theirs = set(lines_of(store_of(self._session).read_or_none(copy.files.get(path))) or ())
        new = "".join(line for line in lines if line not in theirs)
        if self._cleaned_text(new) == new:
            return content
        return "".join(line if line in theirs else self._cleaned_text(line) for line in lines).encode()

    def _cleaned_text(self, text: str) -> str:
        return rewritten(self._session, self._context.redactor.text(text))
