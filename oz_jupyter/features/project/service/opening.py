"""Gives a session, or each of its blocks, its own copy of the project."""

import asyncio
from collections.abc import Iterator, Sequence

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import Body, PendingEvent
from oz_jupyter.core.rules.session_setup import renewable
from oz_jupyter.core.settings.design import Material
from oz_jupyter.engine.session_context import SessionContext
from oz_jupyter.features.project.contents import FileStore, Listing, StoredFile, version_of
from oz_jupyter.features.project.events import FilesStored, ProjectOpened
from oz_jupyter.features.project.limits import check_clashes, check_path, check_size, check_totals
from oz_jupyter.features.project.service.starter import read_starter
from oz_jupyter.features.project.state import copied_files, project_of, source_of, store_of
from oz_jupyter.files.materials import read_material

Source = tuple[int, str | None]
_EVENT_BYTES = 250_000
"""A commit holds up every session, so a large project is stored in many."""


class ProjectOpener:
    """Opens one session's projects as they fall due."""

    def __init__(self, context: SessionContext) -> None:
        self._context = context
        self._session = context.session
        self._task: asyncio.Task[None] | None = None
        self._tried: Source | None = None

    @property
    def busy(self) -> bool:
        """Whether a project is being opened."""
        return self._task is not None and not self._task.done()

    def notice(self) -> None:
        """Open the project that is due, if it is not open."""
        if not self.busy and (source := self._wanted) and source != self._tried:
            self._task = asyncio.create_task(self._run())

    def look_again(self) -> None:
        """Try again after a failure. A session that is still unused gets the folder as it is now."""
        self._tried = None
        self.notice()

    async def finish(self) -> None:
        """Return once no project is being opened."""
        if self._task and self.busy:
            await asyncio.wait([self._task])

    @property
    def _wanted(self) -> Source | None:
        session = self._session
        if self._context.closing or session.status != "open" or (project_of(session) and not renewable(session)):
            return None
        return source_of(session)

    async def _run(self) -> None:
        while (source := self._wanted) and source != self._tried:
            self._tried = source
            try:
                await self._open(source)
            except OzError as error:
                self._context.warn(f"The project could not be opened. {error} Then run the session's cell again.")

    async def _open(self, source: Source) -> None:
        session, (entry, folder) = self._session, source
        beside = session.phase.task_files if folder else copied_files(session)
        files, batches = await asyncio.to_thread(self._read, folder, beside)
        if (present := project_of(session)) and present.start == files:
            return
        await self._context.note_files(folder)
        for body in (*batches, ProjectOpened(entry=entry, folder=folder, files=files)):
            await self._log(source, body)

    async def _log(self, source: Source, body: Body) -> None:
        def rule() -> list[PendingEvent]:
            if self._wanted != source:  # If it comes to be wanted again, that has to start from the beginning.
                self._tried = None
            return [PendingEvent(body)] if self._tried == source else []

        await self._context.record(rule)

    def _read(self, folder: str | None, beside: Sequence[Material]) -> tuple[Listing, list[FilesStored]]:
        context = self._context
        files = read_starter(context.study, self._session.phase.design, folder) if folder else {}
        for material in beside:
            check_path(material.name)
            check_size(material.name, material.size)
            files[material.name] = read_material(context.home.materials, material)
        check_totals(len(files), sum(map(len, files.values())))
        check_clashes({}, dict.fromkeys(files, True))
        versions = {path: version_of(content) for path, content in files.items()}
        return versions, list(_batches(store_of(self._session), {versions[path]: files[path] for path in files}))


def _batches(store: FileStore, contents: dict[str, bytes]) -> Iterator[FilesStored]:
    batch, size = list[StoredFile](), 0
    for content in (content for version, content in contents.items() if version not in store):
        batch.append(store.to_store(content))
        if (size := size + len(content) + 200) >= _EVENT_BYTES:
            yield FilesStored(files=tuple(batch))
            batch, size = [], 0
    if batch:
        yield FilesStored(files=tuple(batch))
