"""The project as it was at a past turn, for a backend that drafts that turn again."""

from dataclasses import replace

from pydantic import JsonValue

from oz_jupyter.backends.contract import Agent, InPlace
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.settings.backend import Backend
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.core.tools import ToolResult
from oz_jupyter.features.project.changes import file_diff
from oz_jupyter.features.project.service.agent_copy import AgentCopy
from oz_jupyter.features.project.service.file_tools import FileTools, read_call
from oz_jupyter.features.project.settings import ProjectSettings
from oz_jupyter.features.project.state import Projects, store_of
from oz_jupyter.features.project.tools import FILE_TOOLS


class PastCopy:
    """Gives one agent the files of each turn in turn. Nothing that it changes reaches the project."""

    def __init__(self, session: SessionState, backend: Backend) -> None:
        self._session = session
        self._backend = backend
        self._copy: AgentCopy | None = None

    async def lay_out(self, agent: Agent, turn: TurnState) -> None:
        """Give the agent the project as it was when that turn began, if there was one."""
        folder, self._copy = ProjectSettings.of(turn.settings).project, None
        copies = (copy for copy in reversed(Projects.of(self._session).copies) if copy.opened < turn.seq)
        if folder and (project := next((copy for copy in copies if copy.folder == folder), None)):
            workspace = agent.reach_workspace() if isinstance(agent, InPlace) else None
            then = replace(project, files=project.files_at(turn.seq))
            self._copy = AgentCopy(self._session, then, self._backend, workspace)
            await self._copy.lay_out()

    async def call_tool(self, name: str, arguments: JsonValue) -> ToolResult:
        """Run one of the file tools."""
        try:
            if self._copy is None or name not in FILE_TOOLS:
                raise OzError(f"There is no tool named {name}.")
            return ToolResult("ok", FileTools(self._session, self._copy).carry_out(read_call(name, arguments)))
        except OzError as error:
            return ToolResult("error", str(error))

    async def diff(self) -> str | None:
        """Return what the agent has changed, as a unified diff."""
        if self._copy is None:
            return None
        read, changes = store_of(self._session).read_or_none, await self._copy.changes(on_disk=True)
        pairs = ((path, read(self._copy.files.get(path)), changes[path]) for path in sorted(changes))
        return "".join(file_diff(path, old, new) for path, old, new in pairs if old != new) or None
