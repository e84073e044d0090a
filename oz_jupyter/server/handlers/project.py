"""A panel's requests about a project: its files, the operator's change to them, and commands to run on them."""

from datetime import timedelta

from oz_jupyter.core.commands import SessionCommand
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.parts import ChangePart
from oz_jupyter.core.record import Record
from oz_jupyter.core.rules.refusals import session_ended
from oz_jupyter.core.seats import UNAVAILABLE, Seat
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.features.language.words import words_of
from oz_jupyter.features.project.changes import check_change, compose
from oz_jupyter.features.project.commands import EditFiles, no_project, open_project
from oz_jupyter.features.project.contents import FileContent, bytes_of
from oz_jupyter.features.project.landing import steps_of
from oz_jupyter.features.project.messages import (
    ComposeChange,
    ConflictSides,
    ListFiles,
    ProjectRequest,
    ReadFiles,
    RunProject,
    ShowConflict,
    TryCells,
    TryCommand,
)
from oz_jupyter.features.project.notebooks import merge_file
from oz_jupyter.features.project.service.session import SessionProject
from oz_jupyter.features.project.state import Project, Projects, change_in, shared_project, store_of
from oz_jupyter.features.project.view import button_commands, project_page
from oz_jupyter.server.handlers.base import Handler, SeatConnection
from oz_jupyter.server.protocol import Ack, Hello

_AT_ONCE = 1_000_000


class ProjectHandler(Handler):
    """Serves a session's project to its participant and to the backstage."""

    requests = (ListFiles, ReadFiles, ShowConflict, ComposeChange, RunProject, TryCommand, TryCells)

    def __init__(self, connection: SeatConnection, hello: Hello) -> None:
        super().__init__(connection, hello)
        self._behind = self.engine.event_store.now() - hello.clock if hello.clock else timedelta()

    async def handle(self, request: ProjectRequest) -> list[Record]:
        session = await session_for(self.connection, request)
        match request:
            case ListFiles():
                return [self._list(session, request)]
            case ReadFiles():
                return [self._read(session, request)]
            case ShowConflict():
                return [self._conflict(session, request)]
            case ComposeChange():
                return [await self._compose(session, request)]
            case RunProject() | TryCommand() | TryCells():
                self.connection.answer_later(request, self._run(session, request))
        return []

    async def prepare(self, command: SessionCommand) -> SessionCommand:
        """Puts the time of an edit on the server's clock."""
        if isinstance(command, EditFiles) and command.typed_at:
            return command.model_copy(update={"typed_at": command.typed_at + self._behind})
        return command

    def _list(self, session: SessionState, request: ListFiles) -> Ack:
        if (project := project_for(self.connection.seat, session)).number != request.project:
            raise OzError(UNAVAILABLE)
        files = dict(project.files) if request.since is None else project.changed_since(max(request.since, 0))
        return Ack(id=request.id, project=project_page(session, project), files=files)

    def _read(self, session: SessionState, request: ReadFiles) -> Ack:
        store, contents, size = store_of(session), dict[str, FileContent](), 0
        if self.connection.seat.role == "participant":
            allowed = project_for(self.connection.seat, session).known.issuperset(request.versions)
        else:
            shared = session.settings.notebook_context != "chat" or Projects.of(session).named
            allowed = bool(shared) and all(version in store for version in request.versions)
        if not allowed:
            raise OzError(UNAVAILABLE)
        for version in request.versions:
            if contents and (size := size + store.size_of(version)) > _AT_ONCE:
                break
            contents[version] = FileContent.of(store.read(version))
        return Ack(id=request.id, contents=contents)

    def _conflict(self, session: SessionState, request: ShowConflict) -> Ack:
        project, turn = (
            project_for(self.connection.seat, session),
            session.turns.get(session.cursor.replies.get(request.message, 0)),
        )
        change, read = change_in(turn.reply.shown if turn else None), store_of(session).read_or_none
        if change is None or (step := steps_of(change).get(request.path)) is None:
            raise OzError(UNAVAILABLE)
        seen = project.files.get(request.path)
        versions = request.path, read(step[0]), read(seen), read(step[1])
        sides = merge_file(*versions, "ours").content, merge_file(*versions, "theirs").content
        mine, suggested = (None if side is None else FileContent.of(side) for side in sides)
        return Ack(id=request.id, conflict=ConflictSides(seen=seen, mine=mine, suggested=suggested))

    async def _compose(self, session: SessionState, request: ComposeChange) -> Ack:
        contents = {path: bytes_of(content) for path, content in request.files.items()}
        change: ChangePart | None = None
        await self._service(session).ready()

        def rule() -> list[PendingEvent]:
            nonlocal change
            if session.status != "open":
                raise session_ended(session)
            if request.onto:
                check_change(session, request.onto)
            stored, change = compose(
                session, project_for(self.connection.seat, session), contents, "operator", request.onto, request.bases
            )
            return stored

        await self.engine.event_store.apply(session.id, rule)
        return Ack(id=request.id, change=change)

    async def _run(self, session: SessionState, request: RunProject | TryCommand | TryCells) -> Ack:
        seat, runner = self.connection.seat, self._service(session).runner
        if not isinstance(request, RunProject) and request.change:
            check_change(session, request.change)
        if isinstance(request, TryCells):
            result = await runner.try_cells(request.cells, request.change)
        elif isinstance(request, TryCommand):
            result = await runner.run(project_for(seat, session), request.command, None, request.change)
        elif command := button_commands(session, project := project_for(seat, session)).get(request.button):
            result = await runner.run(project, command, request.button, None)
        else:
            raise OzError(UNAVAILABLE)
        error = words_of(session.settings)("exit_code", code=result.exit_code) if result.exit_code else None
        return Ack(id=request.id, text=result.output, error=error, exit_code=result.exit_code)

    def _service(self, session: SessionState) -> SessionProject:
        if session.status != "open" or (runtime := self.engine.wake(session.id)) is None:
            raise OzError(UNAVAILABLE) if self.connection.seat.role == "participant" else session_ended(session)
        return runtime.context.service(SessionProject)


async def session_for(connection: SeatConnection, request: ProjectRequest) -> SessionState:
    """Return the session that a request is about, if its seat may see that."""
    engine, name = connection.study.engine, request.session or connection.seat.session or ""
    if not connection.seat.sees(name) or name not in engine.state.sessions:
        raise OzError(UNAVAILABLE)
    await engine.load(name)
    return engine.state.sessions[name]


def project_for(seat: Seat, session: SessionState) -> Project:
    """Return the project that a seat may see now, or refuse."""
    project = open_project(session, seat) if seat.role == "participant" else shared_project(session)
    if project is None:
        raise no_project(session, seat)
    return project
