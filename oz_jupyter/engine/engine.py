"""Runs one study: takes commands from seats, and keeps a worker on each session that needs one."""

import asyncio
import logging
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from oz_jupyter.backends.registry import clear_agents
from oz_jupyter.engine.ledger import Ledger
from oz_jupyter.engine.worker import Worker
from oz_jupyter.files.design import read_design
from oz_jupyter.files.home import StudyHome
from oz_jupyter.files.registry import former_homes
from oz_jupyter.log.reading import LogReader
from oz_jupyter.log.store import Store
from oz_jupyter.model import commands as c
from oz_jupyter.model.backstage import Drafting
from oz_jupyter.model.drafting import recover
from oz_jupyter.model.errors import OzError
from oz_jupyter.model.events import Fact, SessionErased, StudyDesigned
from oz_jupyter.model.fold import fold
from oz_jupyter.model.rules import decide
from oz_jupyter.model.seats import Seat, authorise
from oz_jupyter.model.state import State

_log = logging.getLogger(__name__)


class Engine:
    def __init__(self, folder: Path, store: Store, state: State) -> None:
        self.folder = folder
        self.home = StudyHome.of(folder)
        self.state = state
        self.study = store.study
        self.in_place = store.in_place
        self.is_in = store.is_in
        self.ledger = Ledger(store, state)
        self.notice: str | None = None
        """What the host wants every operator to know."""
        self._workers: dict[str, Worker] = {}
        self._closed = False

    @classmethod
    async def open(cls, folder: Path) -> "Engine":
        """Become the study's owner and read its log. Raises `TakenError` if another engine is the owner."""
        return cls(folder, *await asyncio.to_thread(_load, folder))

    async def resume(self, *, agents: bool) -> None:
        """Pick up where the last run stopped. Without `agents`, none starts until a session is next used."""
        await clear_agents(self.home.sockets())
        with suppress(OzError):  # A mistake in the study file must not stop the sessions that are under way.
            await self._read_design()
        for session in list(self.state.sessions.values()):
            await self.ledger.apply(session.id, partial(recover, session))
            if session.work and agents:
                self._worker(session.id)
            if session.status == "withdrawn":
                try:
                    await self._erase(session.id)
                except OzError as error:
                    _log.warning("%s", error)

    async def execute(self, seat: Seat, command: c.Command) -> int | None:
        """Carry out a command once, however often it is sent. Returns the turn that it acted on."""
        session = authorise(seat, command)
        # Ids are kept apart by role, so that a participant cannot use up one that the operator will send.
        key = f"{seat.role}:{command.id}"

        def rule() -> list[Fact]:
            known = self.state.sessions.get(session)
            return [] if known and key in known.commands else decide(self.state, seat, session, command)

        if isinstance(command, c.Declare) or (isinstance(command, c.Configure) and "backend" in command.settings):
            await self._read_design()
        await self.ledger.apply(session, rule, key)
        if isinstance(command, c.Withdraw):
            await self._erase(session)
        elif isinstance(command, c.End) and session in self._workers:
            await self._workers[session].close()
        else:
            self._worker(session)
        return self.state.sessions[session].commands.get(key)

    def attend(self, session: str) -> Callable[[], None]:
        """A participant has connected. Returns what to call when they leave."""
        worker = self._worker(session)
        if worker is None:
            return lambda: None
        worker.attend(1)
        return partial(worker.attend, -1)

    def drafting(self, session: str) -> Drafting | None:
        reporter = self._workers[session].reporter if session in self._workers else None
        if reporter is None or reporter.work is not self.state.sessions[session].work or not (text := reporter.text):
            return None
        work = reporter.work
        return Drafting(session=session, turn=work.turn.number, attempt=work.attempt.number, text=text)

    async def close(self) -> None:
        self._closed = True
        try:
            await asyncio.gather(*(worker.close() for worker in self._workers.values()))
            sockets = self.home.sockets()
            await clear_agents(sockets)
            shutil.rmtree(sockets, ignore_errors=True)
        finally:
            await self.ledger.close()

    def _worker(self, session: str) -> Worker | None:
        state = self.state.sessions[session]
        if session not in self._workers and state.status == "open" and not self._closed:
            self._workers[session] = Worker(self.ledger, self.home, state)
        return self._workers.get(session)

    async def _read_design(self) -> None:
        design = await asyncio.to_thread(read_design, self.folder)
        facts = [Fact(StudyDesigned(design=design), actor="owner")]
        await self.ledger.apply(None, lambda: [] if design == self.state.design else facts)

    async def _erase(self, session: str) -> None:
        """Safe to repeat: the withdrawal is logged before this, and its success only after."""
        state = self.state.sessions[session]
        if state.erased:
            return
        if worker := self._workers.get(session):
            await worker.close()
        try:
            for home in (self.home, *former_homes(self.study)):
                with suppress(FileNotFoundError):
                    await asyncio.to_thread(shutil.rmtree, home.agents(session))
        except OSError as error:
            raise OzError(
                f"The session is withdrawn, but {error.filename} could not be deleted: {error.strerror}. "
                "Delete it, and withdraw the session again."
            ) from None
        finally:
            await self.ledger.erase(session)
        await self.ledger.apply(session, lambda: [] if state.erased else [Fact(SessionErased())])


def _load(folder: Path) -> tuple[Store, State]:
    store, state = Store(folder), State()
    try:
        for event in LogReader(folder).events():
            fold(state, event)
    except BaseException:
        store.close()
        raise
    return store, state
