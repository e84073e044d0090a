"""A class as its seats meet it: which part a link opens, and what each may ask for."""

import asyncio
import base64
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.record import Record
from oz_jupyter.core.seats import UNAVAILABLE, Seat
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.engine.engine import Engine
from oz_jupyter.features.training import messages as p
from oz_jupyter.features.training.events import ClassTold, MarkContested, MarkSettled, Student
from oz_jupyter.features.training.marking import result_of
from oz_jupyter.features.training.service.instructor import Instructor
from oz_jupyter.features.training.service.scenario_files import read_scenarios
from oz_jupyter.features.training.state import Practice, Training, TrainingRun, practice_of
from oz_jupyter.features.training.view import Board, Offer, Station, board, station
from oz_jupyter.log.reading import LogReader
from oz_jupyter.server.protocol import Ack, Hello, ReplayMoment

INSTRUCTOR = Seat(role="instructor")
_MOST_ATTEMPTS = 200


class NoPartError(OzError):
    """They may have one later."""


class ClassroomDesk:
    """Takes a class's requests, and knows who is online."""

    def __init__(self, engine: Engine, link: Callable[[Seat], str]) -> None:
        self._engine = engine
        self._training = Training.of(engine.state)
        self._link = link
        self._instructor = Instructor(engine)
        self._one_at_a_time = asyncio.Lock()
        self._done: dict[tuple[str | None, str], Ack] = {}
        self._online = Counter[str]()

    def part_of(self, seat: Seat, hello: Hello) -> Seat:
        """The seat that a class's link stands for in this socket."""
        if hello.part is None or seat.role not in ("student", "instructor"):
            return seat
        if seat.role == "instructor":
            session = self._session(seat, hello.session or "")
            runs = (tuple(session.id for session in run.sessions) for run in self._training.runs.values())
            together = next((names for names in runs if session.id in names), (session.id,))
            return Seat(role="observer", session=session.id if len(together) == 1 else None, run=together)
        run = self._training.current(seat.name or "")
        part = run and run.begun_at and hello.run in (None, run.terms.run) and run.terms.seats[seat.name or ""]
        if run is None or part != hello.part:
            raise NoPartError(f"You are not the {hello.part} in a round just now.")
        sessions = tuple(session.id for session in run.sessions)
        return Seat(role=hello.part, session=sessions[0] if len(sessions) == 1 else None, run=sessions, name=seat.name)

    def attend(self, name: str) -> Callable[[], None]:
        def count(by: int) -> None:
            self._online[name] += by
            self._engine.event_store.publish(None)

        count(1)
        return lambda: count(-1)

    async def feed(self, seat: Seat) -> "StationFeed | BoardFeed":
        if seat.role == "student":
            await self._load(self._training.runs_of.get(seat.name or "", ()))
            return StationFeed(self._engine, seat.name or "")
        await self._load(self._training.runs.values())
        found, mistakes = await asyncio.to_thread(read_scenarios, self._engine.folder, self._engine.state.design)
        drills = [Offer(name=item.name, title=item.title, difficulty=item.difficulty) for item in found]
        event_store = self._engine.event_store
        return BoardFeed(
            lambda: board(self._training, +self._online, drills, mistakes, event_store.warning, event_store.now())
        )

    async def enrol(self, username: str) -> Seat:
        """A Hub's user, who may be on the roster already."""
        async with self._one_at_a_time:
            row = Student(name=username, username=username.casefold())
            await self._instructor.seat([row], self._training.arrangement)
            students = self._training.students.values()
            return Seat(role="student", name=next(known.name for known in students if known.username == row.username))

    async def carry_out(self, seat: Seat, request: p.ClassMessage) -> Ack:
        if isinstance(request, p.Download):
            from oz_jupyter.analysis.frames.download import file_for

            for name in list(filter(seat.sees, self._engine.state.sessions)):
                await self._engine.load(name)
            await self._load(self._training.runs.values())
            content = await file_for(self._engine.state, seat, request.frame, request.suffix)
            return Ack(id=request.id, text=base64.b64encode(content).decode())
        if isinstance(request, p.Rewind):
            return await asyncio.to_thread(self._rewind, self._session(seat, request.session), request)
        if isinstance(request, p.ShowMarks):
            run = self._training.runs.get(request.run)
            if seat.role not in ("owner", "instructor") or not (result := run and result_of(self._training, run)):
                raise OzError(UNAVAILABLE)
            return Ack(id=request.id, marks=result.marks)
        allowed = {"owner": p.Teaching, "instructor": p.StartDrill | p.StartRound | p.Manage | p.Regrade}
        if not isinstance(request, p.DrillAction | p.Dispute if seat.role == "student" else allowed.get(seat.role, ())):
            raise OzError(UNAVAILABLE)
        async with self._one_at_a_time:
            # One that is sent again after a cut must not start another round.
            if (key := (f"{seat.role} {seat.name}", request.id)) not in self._done:
                self._done[key] = await self._change(seat, request) or Ack(id=request.id)
            return self._done[key]

    async def _load(self, runs: Iterable[TrainingRun]) -> None:
        """Load the sessions that are about to be marked, so that live ones do not wait for them."""
        for name in [session.id for run in runs for session in run.sessions]:
            await self._engine.load(name)
            await asyncio.sleep(0)  # Each may be too short to pause by itself.

    async def _change(self, seat: Seat, request: p.ClassMessage) -> Ack | None:
        instructor, training = self._instructor, self._training
        match request:
            case p.Enlist():
                given = request.model_dump(include={"size", "agents", "token_budget"}, exclude_none=True)
                await instructor.seat(request.roster, training.arrangement.model_copy(update=given))
                links = {name: self._link(Seat(role="student", name=name)) for name in training.students}
                return Ack(id=request.id, links=links, url=self._link(INSTRUCTOR))
            case p.StartDrill():
                return await self._start_drill(seat, request)
            case p.StartRound():
                # Settings can name a program to run.
                if seat.role != "owner" and request.settings.keys() - {"level"}:
                    raise OzError(UNAVAILABLE)
                await instructor.next_round(request.brief, request.settings)
            case p.Manage():
                await self._manage(request)
            case p.Regrade() | p.Dispute():
                await self._remark(seat, request)
            case p.DrillAction():
                await self._attempt(seat.name or "", request)
        return None

    async def _remark(self, seat: Seat, request: p.Regrade | p.Dispute) -> None:
        session = self._session(seat, request.session)
        practice = Practice.of(session)
        run, line = practice.run, request.line if isinstance(request, p.Regrade) else None
        result = None if seat.role == "student" and run.trainee != seat.name else result_of(self._training, run)
        marks = (mark for mark in (result.marks if result else ()) if mark.session == session.id)
        if not any(mark.turn == request.turn and (mark.turn or mark.line == line) for mark in marks):
            raise OzError("That turn has no mark.")
        if isinstance(request, p.Dispute):
            await self._instructor.note(session.id, MarkContested(text=request.text), request.turn, "operator")
        else:
            ruling = MarkSettled(right=request.right, line=None if request.turn else line, note=request.note)
            await self._instructor.note(session.id, ruling, request.turn, "owner")

    async def _start_drill(self, seat: Seat, request: p.StartDrill) -> Ack:
        if request.trainee and seat.role != "owner":
            raise OzError(UNAVAILABLE)
        scenario, source = await self._instructor.find_drill(request.drill, anywhere=seat.role == "owner")
        if request.trainee is None:
            await self._instructor.start_for_all(scenario, source, request.seed, request.speed)
            return Ack(id=request.id)
        name = await self._instructor.admit(request.trainee)
        run = self._training.current(name)
        # Re-running the cell must not cut short the drill that it started.
        same = run and (run.scenario, run.terms.speed) == (scenario, request.speed)
        if not (run and same and (run.terms.seed == request.seed or run.begun_at)):
            await self._instructor.deal([name], scenario, source, request.seed, request.speed)
        return Ack(id=request.id, url=self._link(Seat(role="student", name=name)))

    async def _manage(self, request: p.Manage) -> None:
        instructor, text = self._instructor, request.text
        match request.action:
            case "end":
                await instructor.end_class()
            case "pause" | "resume":
                await instructor.pause(on=request.action == "pause")
            case "broadcast":
                if not text.strip():
                    raise OzError("The message is empty. Type something first.")
                await instructor.tell(ClassTold(text=text))
            case "take down":
                await instructor.tell(ClassTold(text=""))
            case "reset":
                await instructor.reset(text)
            case "absent" | "present":
                await instructor.mark_absent(text, absent=request.action == "absent")

    async def _attempt(self, name: str, request: p.DrillAction) -> None:
        run, own = self._training.runs.get(request.run), self._training.runs_of.get(name, [])
        if run is None or run not in own or not (run.terms.drill and run.scenario):
            raise OzError(UNAVAILABLE)
        if request.action == "again":
            if self._training.current(name) or len(own) >= _MOST_ATTEMPTS:
                raise OzError("You cannot start another just now.")
            seeds = [
                earlier.terms.seed for earlier in own if earlier.terms.drill == run.terms.drill and earlier.begun_at
            ]
            seed = max(seeds) + 1 if seeds else run.terms.seed
            await self._instructor.deal([name], run.scenario, run.terms.source, seed, run.terms.speed)
        elif request.action == "stop":
            await self._instructor.end([run])
        elif not (run.begun_at or run.over):
            await self._instructor.begin(run)

    def _session(self, seat: Seat, name: str) -> SessionState:
        """One of the class's. A student gets only their own, and only once it is over."""
        session = self._engine.state.sessions.get(name)
        run: TrainingRun | None = practice.run if session and (practice := practice_of(session)) else None
        own = run is not None and seat.role == "student" and seat.name in run.terms.seats and run.over and run.begun_at
        if not (session and run and run.scenario and (own or seat.role in ("owner", "instructor"))):
            raise OzError(UNAVAILABLE)
        return session

    def _rewind(self, session: SessionState, request: p.Rewind) -> Ack:
        from oz_jupyter.analysis.display.replay import Replay

        replay = Replay(LogReader(self._engine.folder), session.id)
        at = min((request.turn and replay.at_turn(request.turn)) or request.moment, len(replay.moments) - 1)
        return Ack(id=request.id, moment=ReplayMoment(html=replay.html(at), index=at, count=len(replay.moments)))


class StationFeed:
    """What a student's page is still owed."""

    def __init__(self, engine: Engine, name: str) -> None:
        self._training, self._name, self._now = Training.of(engine.state), name, engine.event_store.now
        self._position = -1
        self._sent: Station | None = None

    def pending(self) -> Sequence[Record]:
        run = self._training.current(self._name)
        if self._position == (position := max(self._training.changed, run.changed if run else 0)):
            return []
        before, self._position, self._sent = self._sent, position, station(self._training, self._name, self._now())
        return [] if before and before.model_copy(update={"now": self._sent.now}) == self._sent else [self._sent]


class BoardFeed:
    """What the instructor's board is still owed."""

    def __init__(self, draw: Callable[[], Board]) -> None:
        self._draw = draw
        self._sent: Board | None = None

    def pending(self) -> Sequence[Record]:
        before, self._sent = self._sent, self._draw()
        return [] if before and before.model_copy(update={"now": self._sent.now}) == self._sent else [self._sent]
