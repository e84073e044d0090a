"""Runs one study: takes commands from seats, and keeps each session running that needs it."""

import asyncio
import logging
import shutil
import time
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import TypeVar

from oz_jupyter.backends.registry import clear_agents, running_agents
from oz_jupyter.core.commands import Configure, Declare, End, Send, SessionCommand, Withdraw
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.events.sessions import DesignRenewed, SessionConfigured, StudyDesigned
from oz_jupyter.core.feature_list import FeatureList, features_of
from oz_jupyter.core.rules.decide import decide, unqualified
from oz_jupyter.core.rules.levels import level_of
from oz_jupyter.core.rules.prompts import brief_for
from oz_jupyter.core.rules.recovery import recover
from oz_jupyter.core.rules.session_setup import later_settings, renew, renewable
from oz_jupyter.core.rules.withdrawal import erased, sittings, withdraw
from oz_jupyter.core.seats import Seat, authorise
from oz_jupyter.core.settings.settings import AgentSlot, KeyTrait
from oz_jupyter.core.state.outline import StoredSession
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.views.backstage import Drafting
from oz_jupyter.engine.agents.agent_spec import spec_for
from oz_jupyter.engine.erasure import erase_agents, erase_files
from oz_jupyter.engine.event_store import EventStore, Rule
from oz_jupyter.engine.functions import Lenders
from oz_jupyter.engine.named_files import FileRequest, LoggedFiles, check_core_files, logged_files
from oz_jupyter.engine.operator_seats import OperatorSeats
from oz_jupyter.engine.service import Service
from oz_jupyter.engine.session_context import SessionContext
from oz_jupyter.engine.session_runtime import SessionRuntime
from oz_jupyter.files.design import read_design
from oz_jupyter.files.home import StudyHome, oz_home
from oz_jupyter.files.registry import former_homes
from oz_jupyter.log.loading import catch_up
from oz_jupyter.log.reading import LogReader
from oz_jupyter.log.store import Store

S = TypeVar("S", bound=Service)
_SLICE_S = 0.001
_log = logging.getLogger(__name__)


class Engine:
    """The one owner of a study's log and agents."""

    def __init__(self, store: Store, state: State, jupyter_root: Path | None = None) -> None:
        self.folder = store.folder
        self.home = StudyHome.of(self.folder)
        self.state = state
        state.secret = self.home.secret()
        self.study = store.study
        self.in_place = store.in_place
        self.is_in = store.is_in
        self.event_store = EventStore(store, state)
        self.notice: str | None = None
        """What the host wants every operator to know."""
        self.operators = OperatorSeats()
        """The backstage panels that are open."""
        self.presence = 0
        """Goes up when anybody comes or goes."""
        self.lenders = Lenders()
        self.closed = False
        self._jupyter_root = jupyter_root
        self._clock = store.clock
        self._runtimes: dict[str, SessionRuntime] = {}
        named = (feature.service for feature in features_of(state) if feature.service)
        self._services: list[Service] = [resolve_name(name)(self) for name in named]

    @classmethod
    async def open(cls, store: Store, features: FeatureList, jupyter_root: Path | None = None) -> "Engine":
        """Read the log of a study that the caller has opened, and closes after this engine."""
        state = features.new_state()
        state.private_paths = (str(store.folder), str(oz_home()))
        await asyncio.to_thread(catch_up, state, LogReader(store.folder), commands=True)
        return cls(store, state, jupyter_root)

    async def load(self, name: str | None) -> None:
        """Load a session that is still on disk, in slices so short that no other session has to wait."""
        if isinstance(session := self.state.sessions.get(name or ""), StoredSession):
            pause_at = time.monotonic() + _SLICE_S
            for _ in session.loading():
                if time.monotonic() > pause_at:
                    await asyncio.sleep(0)
                    pause_at = time.monotonic() + _SLICE_S

    def service(self, kind: type[S]) -> S:
        """Return the study's service of that class."""
        return next(service for service in self._services if isinstance(service, kind))

    async def resume(self, *, agents: bool) -> None:
        """Pick up where the last run stopped. Without `agents`, none starts until a session is next used."""
        survivors = await self._surviving_agents() if agents else {}
        await clear_agents(self.home.sockets(), keep=survivors)
        await self.refresh_design()
        for service in self._services:
            await service.resume()
            if agents:
                service.start()
        for session in self.state.loaded():
            await self.event_store.apply(session.id, partial(recover, session))
            if agents and (
                session.open_turns or session.work or any(service.needs_runtime(session) for service in self._services)
            ):
                self.wake(session.id)
        for session in self.state.loaded():
            if session.status == "withdrawn" and not session.erasure.done:
                await self._erase(session, tell=False)
        for name, slot in survivors.values():
            if runtime := self.wake(name):
                runtime.drafters[slot].adopt()

    async def execute(self, seat: Seat, command: SessionCommand | Declare) -> int | None:
        """Carry out a command once, however often it is sent. Return the turn that it acted on."""
        name = authorise(seat, command)
        await self.load(name)
        if isinstance(command, Withdraw) and name in self.state.sessions:
            await self._load_sittings(self.state.sessions[name])
        # Ids are kept apart by role, so that a participant cannot use up one that the operator will send.
        key = f"{seat.role}:{command.id}"
        decided: list[PendingEvent] = []
        files: LoggedFiles | None = None

        def rule() -> list[PendingEvent]:
            session = self.state.sessions.get(name)
            if session and key in session.commands:
                return []
            decided[:] = decide(self.state, seat, name, command)
            # Any other command may be about to end the session, and must start no agent.
            if isinstance(command, SessionCommand) and command.after_end == "refuse" and (runtime := self.wake(name)):
                for service in runtime.context.services:
                    service.check(command)
            return [*decided, *(files(session) if files else [])]

        if isinstance(command, Declare):
            self._set_clock()
        if isinstance(command, Declare | Configure):
            files = await self._read_settings(name, command, rule)
        elif isinstance(command, Send) and name in self._runtimes:
            await self._runtimes[name].ready()
        await self.event_store.apply(name, rule, key)
        for service in self._services:
            service.start()
        await self._follow_through(self.state.sessions[name], seat, command, decided)
        return self.state.sessions[name].commands.get(key)

    async def refresh_design(self) -> None:
        """Like `read_design`, but a mistake in the study file does not stop the sessions that are under way."""
        with suppress(OzError):
            await self.read_design()

    async def read_design(self) -> None:
        """Read the study file, and log it if it has changed."""
        design = await asyncio.to_thread(read_design, self.folder, self.home.materials)
        events = [PendingEvent(StudyDesigned(design=design), actor="owner")]
        await self.event_store.apply(None, lambda: [] if design == self.state.design else events)

    async def load_files(self, request: FileRequest) -> LoggedFiles:
        """Read the files that some settings name, and return what to log of them. Raises for a mistake in one."""
        await check_core_files(self.folder, request)
        loaded = [files for service in self._services if (files := await service.load(request))]
        return await logged_files(self.folder, features_of(self.state), request.design, loaded)

    async def expect(self, name: str) -> None:
        """Get ready for a participant who is about to connect."""
        self._set_clock()
        if renewable(session := self.state.sessions[name]):
            await self.refresh_design()
            with suppress(OzError):  # They then get the design that their session was made with.
                await self.event_store.apply(name, lambda: renew(self.state, session, {}))

    def announce(self, notice: str) -> None:
        """Show every operator a notice."""
        self.notice = notice
        self.event_store.publish(None)

    def attend(self, session: str) -> Callable[[], None]:
        """Count in a participant who has connected. Return what to call when they leave."""
        runtime = self.wake(session)
        if runtime is None:
            return lambda: None

        def count(participants: int) -> None:
            runtime.attend(participants)
            self._presence_changed(session)

        count(1)
        return partial(count, -1)

    def seat_operator(self, panel: object, seat: Seat | None) -> None:
        """Note that an operator's panel has opened or has been given a name, or with None that it has closed."""
        for session in self.operators.put(panel, seat):
            self._presence_changed(session)

    def wake(self, name: str) -> SessionRuntime | None:
        """Return a session's runtime, and start that if the session is open."""
        session = self.state.sessions[name]
        if name not in self._runtimes and session.status == "open" and not self.closed:
            context = SessionContext(self.folder, self.event_store, self.lenders, session)
            context.watchers = partial(self._watchers, session)
            self._runtimes[name] = SessionRuntime(context, self._services)
        return self._runtimes.get(name)

    def context(self, session: str) -> SessionContext | None:
        """Return a session's context if it is running. Unlike `wake`, this starts nothing."""
        return self._runtimes[session].context if session in self._runtimes else None

    def drafting(self, name: str) -> Drafting | None:
        """Return the text of a session's unfinished draft, if the operator may see it."""
        runtime, session = self._runtimes.get(name), self.state.sessions[name]
        if runtime is None or (work := session.work) is None or level_of(session, work.turn) == "shadow":
            return None
        reporter = drafter.reporter if (drafter := runtime.drafters.get(work.attempt.slot)) else None
        if reporter is None or reporter.work is not work or not (text := reporter.text):
            return None
        return Drafting(session=name, turn=work.turn.number, attempt=work.attempt.number, text=text)

    async def erase_older_agents(self, session: SessionState) -> None:
        """Delete the transcripts of a session's agents from before its present epoch, once those have gone."""
        if runtime := self._runtimes.get(session.id):
            await runtime.outlive_older_agents()
        await erase_agents(self.home.agents(session.id), session.pool.epoch)

    async def close(self) -> None:
        """End every session's agents and every service, and log what is left to log."""
        self.closed = True
        try:
            for service in self._services:
                service.stop()
            await asyncio.gather(*(runtime.close() for runtime in self._runtimes.values()))
            await asyncio.gather(*(service.close() for service in self._services))
            await clear_agents(sockets := self.home.sockets())
            shutil.rmtree(sockets, ignore_errors=True)
        finally:
            await self.event_store.close()

    async def _surviving_agents(self) -> dict[str, tuple[str, AgentSlot]]:
        """The session and slot of each agent that has outlived the last run and is still wanted, by its name."""
        wanted = {
            self.home.agent_name(session.id, slot): (session.id, slot)
            for session in self.state.loaded()
            for slot, agent in session.pool.agents.items()
            if agent.terminal and spec_for(session, slot) and brief_for(session, slot).drafts_turns
        }
        return {name: wanted[name] for name in await running_agents(self.home.sockets()) if name in wanted}

    async def _follow_through(
        self, session: SessionState, seat: Seat, command: SessionCommand | Declare, decided: list[PendingEvent]
    ) -> None:
        """Do what a command's events ask for, now that they are logged."""
        unfinished = isinstance(command, SessionCommand) and command.may_withdraw and not session.erasure.done
        if session.status == "withdrawn" and (unfinished or isinstance(command, Withdraw)):
            await self._erase(session, tell=seat.role != "participant")
        elif session.status != "open" and session.id in self._runtimes:
            if decided or isinstance(command, End):
                await self._runtimes[session.id].close()
        elif runtime := self.wake(session.id):
            for service in runtime.context.services:
                await service.after(decided)
            await runtime.ready()

    def _set_clock(self) -> None:
        """Put the study's clock right, but only between participants, when nothing is being timed."""
        unfinished = any(session.status == "open" for session in self.state.sessions.values())
        running = (runtime for runtime in reversed(self._runtimes.values()) if not runtime.context.closing)
        timed = any(one.status == "open" and (one.open_turns or one.phase.timed) for one in self.state.loaded())
        if not (timed or any(runtime.context.present or runtime.scheduler.is_set for runtime in running)):
            self._clock.set(self._clock.now() if unfinished else None)

    def _presence_changed(self, session: str | None) -> None:
        self.presence += 1
        self.event_store.publish(session)

    def _watchers(self, session: SessionState) -> list[Seat]:
        seats = self.operators.seeing(session.id)
        return [seat for seat in seats if session.purpose != "study" or not unqualified(self.state, seat)]

    async def _read_settings(self, name: str, command: Declare | Configure, rule: Rule) -> LoggedFiles | None:
        """Try the command, and read the files that its settings would name."""
        state, declaring = self.state, isinstance(command, Declare)
        names_backends = command.settings.keys() & state.design.settings_type.keys_with(KeyTrait.NAMES_BACKENDS)
        if not command.visit if isinstance(command, Declare) else names_backends:
            await self.read_design()
        session, bodies = state.sessions.get(name), [event.body for event in rule()]
        if session and session.status != "open":
            return None
        before = session.settings if session else state.design.settings_type()
        after = next((body.settings for body in bodies if isinstance(body, SessionConfigured)), before)
        renewed = any(isinstance(body, DesignRenewed) for body in bodies)
        design = session.phase.design if session and not renewed else state.design
        if declaring and bodies:  # A missing file must show now, and not when the third block begins.
            for later in later_settings(
                state, design, {**(session.control.declared if session else {}), **command.settings}
            ):
                await self.load_files(FileRequest(name, design, None, later))
        return await self.load_files(FileRequest(name, design, session, after, None if declaring else command.settings))

    async def _load_sittings(self, session: SessionState) -> list[SessionState]:
        for sitting in sittings(self.state, session):
            await self.load(sitting.id)
        return sittings(self.state, session)

    async def _erase(self, session: SessionState, *, tell: bool) -> None:
        """Erase every sitting of a participant. Safe to repeat: success is logged only once it is true of them all."""
        own, failure = await self._load_sittings(session), None
        for sitting in own:
            await self.event_store.apply(sitting.id, partial(withdraw, self.state, sitting, "oz"))
        for sitting in own:
            try:
                await self._erase_sitting(sitting)
            except OzError as error:
                failure = error
        if failure and tell:
            raise failure
        if failure:
            _log.warning("%s", failure)
            self.announce(f"{session.id}: {failure}")
            return
        for sitting in own:
            await self.event_store.apply(sitting.id, partial(erased, sitting))

    async def _erase_sitting(self, session: SessionState) -> None:
        async with AsyncExitStack() as whatever_happens:
            whatever_happens.push_async_callback(erase_files, self.folder, session, self._jupyter_root)
            if session.erasure.done:
                return
            if runtime := self._runtimes.get(session.id):
                await runtime.close()
            whatever_happens.push_async_callback(self.event_store.writer.erase, session.id)
            for service in self._services:
                await service.erase(session)
            for home in (self.home, *former_homes(self.study)):
                await erase_agents(home.agents(session.id))
