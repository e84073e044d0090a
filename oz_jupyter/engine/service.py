"""What a feature can run beside a study, and what it can ask of the engine."""

from pathlib import Path
from typing import Protocol

from oz_jupyter.core.commands import Declare, SessionCommand
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.engine.agents.worker import Worker
from oz_jupyter.engine.event_store import EventStore
from oz_jupyter.engine.functions import Lenders
from oz_jupyter.engine.named_files import FileRequest, LoadedFiles, LoggedFiles
from oz_jupyter.engine.session_context import SessionContext
from oz_jupyter.engine.session_service import SessionService
from oz_jupyter.files.home import StudyHome


class EngineApi(Protocol):
    """The part of the engine that a service uses. `Engine` documents each member."""

    folder: Path
    home: StudyHome
    state: State
    event_store: EventStore
    lenders: Lenders
    closed: bool

    async def execute(self, seat: Seat, command: SessionCommand | Declare) -> int | None: ...

    async def load(self, name: str | None) -> None: ...

    async def read_design(self) -> None: ...

    async def refresh_design(self) -> None: ...

    async def load_files(self, request: FileRequest) -> LoggedFiles: ...

    async def erase_older_agents(self, session: SessionState) -> None: ...

    def wake(self, session: str) -> object: ...


class Service:
    """One feature's I/O for a whole study. Each method has a default that does nothing."""

    def __init__(self, engine: EngineApi) -> None:
        self.engine = engine

    async def resume(self) -> None:
        """Pick up where the engine's last run stopped, without running anything that the study names."""

    def start(self) -> None:
        """Begin any work that is owed. Called whenever the study is used, so also more than once."""

    def needs_runtime(self, session: SessionState) -> bool:
        """Return whether a session must be running from the engine's start, before anybody connects."""
        return False

    def attach(self, context: SessionContext) -> SessionService | None:
        """Return what runs beside a session that has begun to run."""
        return None

    def workers(self, context: SessionContext) -> list[Worker]:
        """Return a worker for each of its slots whose agent does not draft turns."""
        return []

    async def load(self, request: FileRequest) -> LoadedFiles | None:
        """Read the files that its settings name. Raise an `OzError` for a mistake in one."""
        return None

    async def erase(self, session: SessionState) -> None:
        """Stop and undo whatever holds a withdrawn session's words. Safe to repeat."""

    def stop(self) -> None:
        """React to the study beginning to close. Participants are cut off by now, and sessions are still running."""

    async def close(self) -> None:
        """End for good."""
