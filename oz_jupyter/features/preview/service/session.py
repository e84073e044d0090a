"""One session's servers, and what its participant's app has stored."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pydantic import RootModel

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.parts import ChangePart
from oz_jupyter.engine.service import Service
from oz_jupyter.engine.session_context import SessionContext
from oz_jupyter.engine.session_service import SessionService
from oz_jupyter.features.preview.messages import LARGEST_STORAGE
from oz_jupyter.features.preview.service.app_server import PreviewServer
from oz_jupyter.features.preview.service.place import AppPlace
from oz_jupyter.features.project.landing import as_it_would_be
from oz_jupyter.features.project.settings import AppServerSettings, ProjectSettings, preview_of
from oz_jupyter.features.project.state import Project, project_of
from oz_jupyter.files.home import StudyHome, digest, read_json, write_private

PARTICIPANT = "participant"
"""The user of the one server that all the participant's panels share. Each of the operator's views has its own."""
_MOST_BACKSTAGE = 3
_Items = RootModel[dict[str, str]]


@dataclass
class _Running:
    server: PreviewServer
    project: Project
    change: ChangePart | None
    revision: int


class PreviewService(Service):
    """Gives each session its previews."""

    def attach(self, context: SessionContext) -> SessionService:
        return SessionPreview(context)


class SessionPreview(SessionService):
    """One session's previews."""

    def __init__(self, context: SessionContext) -> None:
        self._context = context
        self._session = context.session
        self._running: dict[str, _Running] = {}
        self._ending: set[asyncio.Task[None]] = set()
        self._made = 0
        self._storing = asyncio.Lock()

    def server(self, user: str) -> PreviewServer | None:
        """Return a user's server, if they have one."""
        return self._running[user].server if user in self._running else None

    def start(self, user: str, project: Project, change: ChangePart | None, *, restart: bool) -> None:
        """Have a user's server run the project with a change in it."""
        context, settings = self._context, preview_of(self._session.settings)
        if context.closing or not isinstance(settings, AppServerSettings):
            return
        backstage = [other for other in self._running if other not in (PARTICIPANT, user)]
        if user != PARTICIPANT and len(backstage) >= _MOST_BACKSTAGE:
            self.release(backstage[0])
        if (server := self.server(user)) is None:
            self._made += 1
            folder = context.home.agents(self._session.id) / f"preview-{self._made}-{digest(user)}"
            run = ProjectSettings.of(self._session.settings).run
            server = PreviewServer(
                context, AppPlace(context.study, folder, project.folder or "", settings, run), settings
            )
        self._running[user] = _Running(server, project, change, len(project.history))
        server.serve(as_it_would_be(self._session, project, change), restart=restart)
        context.event_store.publish(self._session.id)  # So that the session's time to rest counts from now.

    def release(self, user: str) -> None:
        """End a user's server."""
        if running := self._running.pop(user, None):
            task = asyncio.create_task(running.server.close())
            self._ending.add(task)
            task.add_done_callback(self._ending.discard)

    def notice(self) -> None:
        session = self._session
        for user, running in list(self._running.items()):
            project, server = running.project, running.server
            if (
                session.status != "open"
                or project is not project_of(session)
                or server.settings != preview_of(session.settings)
            ):
                self.release(user)
            elif running.revision != len(project.history) and (server.state != "resting" or server.listeners):
                running.revision = len(project.history)
                server.serve(as_it_would_be(session, project, running.change))

    async def keep_storage(self, project: Project, items: Mapping[str, str | None]) -> None:
        """Change what the participant's app has stored."""
        path = _storage_file(self._context.home, self._session.id, project)

        def write() -> None:
            kept = {key: value for key, value in {**_read(path), **items}.items() if value is not None}
            if sum(len(key) + len(value) for key, value in kept.items()) > LARGEST_STORAGE:
                raise OzError(f"An app may store {LARGEST_STORAGE:,} characters.")
            write_private(path, _Items(kept).model_dump_json())

        async with self._storing:
            if not self._context.closing:
                await asyncio.to_thread(write)

    async def rest(self) -> None:
        await asyncio.gather(*(running.server.rest() for running in self._running.values()))

    async def close(self) -> None:
        for user in list(self._running):
            self.release(user)
        async with self._storing:
            await asyncio.gather(*self._ending)


async def read_storage(home: StudyHome, session: str, project: Project) -> dict[str, str]:
    """Return what the participant's app has stored."""
    return await asyncio.to_thread(_read, _storage_file(home, session, project))


def _storage_file(home: StudyHome, session: str, project: Project) -> Path:
    """Beside the agents' files, which a withdrawal deletes."""
    return home.agents(session) / f"preview-storage-{project.opened}.json"


def _read(path: Path) -> dict[str, str]:
    return items.root if (items := read_json(_Items, path)) else {}
