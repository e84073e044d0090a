"""Runs one study: takes commands from seats, and keeps a crew on each session that needs one."""

import asyncio
import logging
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from oz_jupyter.backends.registry import clear_agents, running_agents
from oz_jupyter.engine.casting import part_for
from oz_jupyter.engine.configuring import Loaded, load_files
from oz_jupyter.engine.crew import Crew
from oz_jupyter.engine.drill_checker import DrillChecker
from oz_jupyter.engine.erasure import erase_agents, erase_files
from oz_jupyter.engine.functions import Lenders
from oz_jupyter.engine.grader import Grader
from oz_jupyter.engine.heartbeat import Heartbeat
from oz_jupyter.engine.ledger import Ledger, Rule
from oz_jupyter.engine.rerunner import Rerunner
from oz_jupyter.engine.slots import Slots
from oz_jupyter.engine.toolbox import Toolbox
from oz_jupyter.engine.wings import Wings
from oz_jupyter.files.design import read_design
from oz_jupyter.files.home import StudyHome, oz_home
from oz_jupyter.files.registry import former_homes
from oz_jupyter.log.gc_pause import gc_paused
from oz_jupyter.log.reading import LogReader
from oz_jupyter.log.store import Store
from oz_jupyter.model import commands as c
from oz_jupyter.model.errors import OzError
from oz_jupyter.model.events import (
    CellRequested,
    DraftCancelled,
    ExamplesRecalled,
    Fact,
    SessionConfigured,
    StudyDesigned,
    ToolCalled,
)
from oz_jupyter.model.events.course import DesignRenewed
from oz_jupyter.model.events.training import ClassInterrupted
from oz_jupyter.model.folds.fold import fold_stored
from oz_jupyter.model.rules.allocating import settings_of_arms
from oz_jupyter.model.rules.decide import decide
from oz_jupyter.model.rules.declaring import renew, renewable
from oz_jupyter.model.rules.drafting import recover
from oz_jupyter.model.rules.withdrawal import erased, sittings, withdraw
from oz_jupyter.model.seats import Seat, authorise
from oz_jupyter.model.settings.assistant import WITH_BACKENDS, Settings, change
from oz_jupyter.model.settings.backend import Written
from oz_jupyter.model.state.session import SessionState
from oz_jupyter.model.state.study import State
from oz_jupyter.model.training.qualifying import untrained
from oz_jupyter.model.views.backstage import Drafting

_log = logging.getLogger(__name__)


class Engine:
    def __init__(self, folder: Path, store: Store, state: State, jupyter_root: Path | None = None) -> None:
        self._jupyter_root = jupyter_root
        self.folder = folder
        self.home = StudyHome.of(folder)
        self.state = state
        state.secret = self.home.secret()
        self.study = store.study
        self.in_place = store.in_place
        self.is_in = store.is_in
        self.ledger = Ledger(store, state)
        self._clock = store.clock
        self._heartbeat = Heartbeat(self.ledger, self.home.heartbeat, store.last_time)
        self.notice: str | None = None
        """What the host wants every operator to know."""
        self.operators: dict[object, Seat] = {}
        """The backstage panels that are open."""
        self.presence = 0
        """Goes up when anybody comes or goes."""
        self.lenders = Lenders()
        self._crews: dict[str, Crew] = {}
        self._toolboxes: dict[str, Toolbox] = {}
        self._reruns: dict[asyncio.Task[None], str] = {}
        self._slots = Slots(lambda: state.training.arrangement.agents)
        self._closed = False
        self.grader = Grader(folder, self.ledger)
        self.drill_checker = DrillChecker(folder, self.ledger)

    @classmethod
    async def open(cls, folder: Path, jupyter_root: Path | None = None) -> "Engine":
        """Become the study's owner and read its log. Raises `TakenError` if another engine is the owner."""
        return cls(folder, *await asyncio.to_thread(_load, folder), jupyter_root)

    async def resume(self, *, agents: bool) -> None:
        """Pick up where the last run stopped. Without `agents`, none starts until a session is next used."""
        sockets = self.home.sockets()
        alive = await running_agents(sockets) if agents else []
        wanted = {
            self.home.agent_name(session.id, post): (session.id, post)
            for session in self.state.sessions.values()
            for post, agent in session.agents.items()
            if agent.terminal and post != "completions" and part_for(session, post)
        }
        survivors = {name: wanted[name] for name in alive if name in wanted}
        await clear_agents(sockets, keep=survivors)
        await self.refresh_design()
        training = self.state.training
        if training.active_at and not training.paused_at and not all(run.over for run in training.runs.values()):
            await self.ledger.apply(None, partial(list, [Fact(ClassInterrupted(since=training.active_at))]))
        if agents:
            self.grader.start()
            self.drill_checker.start()
        for session in list(self.state.sessions.values()):
            await self.ledger.apply(session.id, partial(recover, session))
            timed = session.practice or session.course.deadline or session.course.design.procedure.abandon_minutes
            if (session.open_turns or session.work or session.untested or timed) and agents:
                self.crew(session.id)
        self._heartbeat.start()
        for session in list(self.state.sessions.values()):
            if session.status == "withdrawn" and not session.erased:
                await self._erase(session, tell=False)
        for name, post in survivors.values():
            if crew := self.crew(name):
                crew.drafters[post].adopt()

    async def execute(self, seat: Seat, command: c.Command) -> int | None:
        """Carry out a command once, however often it is sent. Returns the turn that it acted on."""
        session = authorise(seat, command)
        # Ids are kept apart by role, so that a participant cannot use up one that the operator will send.
        key = f"{seat.role}:{command.id}"

        decided: list[Fact] = []
        loaded: Loaded | None = None

        def rule() -> list[Fact]:
            known = self.state.sessions.get(session)
            if known and key in known.commands:
                return []
            decided[:] = decide(self.state, seat, session, command)
            if isinstance(command, c.RunCell) and (crew := self.crew(session)):
                crew.wings.bench.require()
            return [*decided, *(loaded(known) if loaded else [])]

        if isinstance(command, c.Declare):
            self._set_clock()
        if isinstance(command, c.Declare | c.Configure):
            loaded = await self._load(session, command, rule)
        elif isinstance(command, c.Send) and (crew := self._crews.get(session)):
            await crew.usher.settle()
        await self.ledger.apply(session, rule, key)
        self.grader.start()
        self.drill_checker.start()
        status = self.state.sessions[session].status
        unfinished = isinstance(command, c.Quit | c.Proceed) and not self.state.sessions[session].erased
        if status == "withdrawn" and (unfinished or isinstance(command, c.Withdraw)):
            await self._erase(self.state.sessions[session], tell=seat.role != "participant")
        elif status != "open" and session in self._crews:
            if decided or isinstance(command, c.End):
                await self._crews[session].close()
        elif crew := self.crew(session):
            for fact in decided:
                if isinstance(fact.body, ToolCalled):
                    crew.wings.carry_out(fact.body, fact.turn)
                elif isinstance(fact.body, CellRequested) and crew.wings.bench.lead:
                    crew.wings.bench.lead.run(fact.body)
            await crew.usher.settle()
        if isinstance(command, c.Move | c.SaveCanned):
            self.ledger.publish(None)
        return self.state.sessions[session].commands.get(key)

    async def refresh_design(self) -> None:
        with suppress(OzError):  # A mistake in the study file must not stop the sessions that are under way.
            await self.read_design()

    async def read_design(self) -> None:
        design = await asyncio.to_thread(read_design, self.folder, self.home.materials)
        facts = [Fact(StudyDesigned(design=design), actor="owner")]
        await self.ledger.apply(None, lambda: [] if design == self.state.design else facts)

    async def expect(self, session: str) -> None:
        """A participant is about to connect."""
        self._set_clock()
        known = self.state.sessions[session]
        if renewable(known):
            await self.refresh_design()
            with suppress(OzError):  # They then get the design that their session was made with.
                await self.ledger.apply(session, lambda: renew(self.state, known, {}))

    async def rerun(self, session: str, run: int, turns: Sequence[int], written: Written) -> None:
        await self.read_design()
        known, settings = self.state.sessions.get(session), change(Settings(), self.state.design, written)
        if settings.backend.kind == "human":
            raise OzError('A rerun needs a backend that writes drafts, such as "rehearsal".')
        if known and known.status != "withdrawn" and not self._closed:
            chosen = [known.turns[number] for number in turns if number in known.turns]
            rerunner = Rerunner(self.folder, self.ledger, self.lenders, known, settings)
            task = asyncio.create_task(rerunner.run(run, chosen, settings.persona if "persona" in written else None))
            self._reruns[task] = session
            task.add_done_callback(self._reruns.pop)
            try:
                await asyncio.wait([task])
            finally:
                task.cancel()
            if not task.cancelled():
                task.result()

    async def _stop_reruns(self, session: str | None) -> None:
        tasks = [task for task, each in self._reruns.items() if session in (None, each)]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def announce(self, notice: str) -> None:
        self.notice = notice
        self.ledger.publish(None)

    def attend(self, session: str) -> Callable[[], None]:
        """A participant has connected. Returns what to call when they leave."""
        crew = self.crew(session)
        if crew is None:
            return lambda: None

        def count(participants: int) -> None:
            crew.attend(participants)
            self._moved(session)

        count(1)
        return partial(count, -1)

    def seat_operator(self, panel: object, seat: Seat | None) -> None:
        """An operator's panel has opened or has been given a name, or with None it has closed."""
        self.operators.pop(panel, None)
        self.operators |= {panel: seat} if seat else {}
        for crew in self._crews.values():
            crew.clock.wind()
        self._moved(None)

    def _set_clock(self) -> None:
        """Between participants, when nothing is being timed."""
        crews = (crew for crew in reversed(self._crews.values()) if not crew.wings.closing)
        unfinished = [each for each in self.state.sessions.values() if each.status == "open"]
        timed = any(each.open_turns or (each.course.block and each.course.block.started_at) for each in unfinished)
        if not (timed or any(crew.wings.present or crew.clock.set for crew in crews)):
            self._clock.set(self._clock.now() if unfinished else None)

    def _moved(self, session: str | None) -> None:
        self.presence += 1
        self.ledger.publish(session)

    def wings(self, session: str) -> Wings | None:
        """Unlike `crew`, this starts nothing."""
        return self._crews[session].wings if session in self._crews else None

    def drafting(self, session: str) -> Drafting | None:
        crew, known = self._crews.get(session), self.state.sessions[session]
        if crew is None or (work := known.work) is None or known.level_of(work.turn) == "shadow":
            return None
        reporter = crew.drafters[work.attempt.post].reporter if work.attempt.post in crew.drafters else None
        if reporter is None or reporter.work is not work or not (text := reporter.text):
            return None
        return Drafting(session=session, turn=work.turn.number, attempt=work.attempt.number, text=text)

    async def close(self) -> None:
        self._closed = True
        self._heartbeat.close()
        try:
            await self._stop_reruns(None)
            await self.drill_checker.close()
            await asyncio.gather(self.grader.close(), *(crew.close() for crew in self._crews.values()))
            await asyncio.gather(*(toolbox.close() for toolbox in self._toolboxes.values()))
            sockets = self.home.sockets()
            await clear_agents(sockets)
            shutil.rmtree(sockets, ignore_errors=True)
        finally:
            await self.ledger.close()

    def crew(self, session: str) -> Crew | None:
        state = self.state.sessions[session]
        if session not in self._crews and state.status == "open" and not self._closed:
            wings = Wings(self.folder, self.ledger, self.lenders, state, self._toolbox(session), self._slots)
            wings.watchers = partial(self._watchers, state)
            self._crews[session] = Crew(wings)
        return self._crews.get(session)

    def _watchers(self, session: SessionState) -> list[Seat]:
        seats = (seat for seat in self.operators.values() if seat.sees(session.id))
        return [seat for seat in seats if session.purpose != "study" or not untrained(self.state, seat)]

    def _toolbox(self, session: str) -> Toolbox:
        return self._toolboxes.setdefault(session, Toolbox(self.folder, session))

    async def _load(self, session: str, command: c.Declare | c.Configure, rule: Rule) -> Loaded | None:
        declaring = isinstance(command, c.Declare)
        if not (isinstance(command, c.Declare) and command.visit) and (
            declaring or command.settings.keys() & WITH_BACKENDS
        ):
            await self.read_design()
        known, facts = self.state.sessions.get(session), rule()
        if known and known.status != "open":
            return None
        before = known.settings if known else Settings()
        after = next((fact.body.settings for fact in facts if isinstance(fact.body, SessionConfigured)), before)
        fresh = known is None or any(isinstance(fact.body, DesignRenewed) for fact in facts)
        design = known.course.design if known and not fresh else self.state.design
        load = partial(load_files, self.folder, self._toolbox(session), design)
        if declaring and facts:  # A missing file must show now, and not when the third block begins.
            declared = {**(known.declared if known else {}), **command.settings}
            for settings in settings_of_arms(self.state, design, declared):
                await load(None, settings)
        return await load(known, after, None if declaring else command.settings)

    async def _erase(self, session: SessionState, *, tell: bool) -> None:
        """Erase every sitting of a participant. Safe to repeat: success is logged only once it is true of them all."""
        own, failure = sittings(self.state, session), None
        for each in own:
            await self.ledger.apply(each.id, partial(withdraw, self.state, each, "oz"))
        for each in own:
            try:
                await self._erase_sitting(each)
            except OzError as error:
                failure = error
        if failure and tell:
            raise failure
        if failure:
            _log.warning("%s", failure)
            self.announce(f"{session.id}: {failure}")
            return
        for each in own:
            await self.ledger.apply(each.id, partial(erased, each))

    async def _erase_sitting(self, session: SessionState) -> None:
        try:
            if not session.erased:
                if crew := self._crews.get(session.id):
                    await crew.close()
                await asyncio.gather(self.grader.let_go(), self._stop_reruns(session.id))
                await self._erase_everywhere(session.id)
        finally:
            await erase_files(self.folder, session, self._jupyter_root)

    async def _erase_everywhere(self, session: str) -> None:
        try:
            for other in [each for each in self.state.sessions.values() if session in each.quotes]:
                await self._recall_examples(other)
            for run in [each for each in self.state.training.runs.values() if each.terms.source == session]:
                for drill in run.sessions:  # Its lines are this participant's words.
                    await self.execute(Seat(role="owner"), c.Withdraw(id=f"with {drill.id}"[:64], session=drill.id))
            for home in (self.home, *former_homes(self.study)):
                await erase_agents(home.agents(session))
        finally:
            await self.ledger.writer.erase(session)

    async def _recall_examples(self, session: SessionState) -> None:
        """Its agents were shown a withdrawn participant's words, so they start afresh and their transcripts go."""

        def rule() -> list[Fact]:
            cancelled = (
                Fact(DraftCancelled(attempt=work.attempt.number, cause="overtaken"), work.turn.number)
                for work in session.works.values()
            )
            return [Fact(ExamplesRecalled()), *cancelled]

        await self.ledger.apply(session.id, rule)
        if crew := self._crews.get(session.id):
            await crew.outlive_older_agents()
        await erase_agents(self.home.agents(session.id), session.epoch)


@gc_paused()
def _load(folder: Path) -> tuple[Store, State]:
    store, state = Store(folder), State(private_paths=(str(folder), str(oz_home())))
    try:
        for event in LogReader(folder).events():
            fold_stored(state, event)
    except BaseException:
        store.close()
        raise
    return store, state
