"""Runs a class: seats its students, and starts and ends their drills and rounds."""

import asyncio
from collections.abc import Iterable, Sequence
from functools import partial
from uuid import uuid4

from oz_jupyter.core.commands import Configure, End, Pause
from oz_jupyter.core.errors import OzError, unknown
from oz_jupyter.core.events.base import Actor, Body, PendingEvent
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.settings.backend import RawConfig
from oz_jupyter.core.settings.design import change_settings
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.engine.service import EngineApi
from oz_jupyter.features.canned.settings import CannedSettings
from oz_jupyter.features.training.classroom import next_roles, roles_in, seated
from oz_jupyter.features.training.dealing import ROUND_S, drill_settings, next_run, opening, room_settings, scenario_of
from oz_jupyter.features.training.events import (
    ClassArranged,
    ClassMoved,
    ClassPaused,
    ClassRole,
    ClassSeated,
    RunBegun,
    RunJoined,
    RunVoided,
    Student,
)
from oz_jupyter.features.training.scenario import Scenario
from oz_jupyter.features.training.service.scenario_files import read_scenario, scenario_files
from oz_jupyter.features.training.state import Training, TrainingRun, practice_of
from oz_jupyter.files.paths import path_in

_OWNER = Seat(role="owner")


class Instructor:
    """Its caller makes one call at a time."""

    def __init__(self, engine: EngineApi) -> None:
        self._engine = engine
        self._state = engine.state
        self._training = Training.of(engine.state)

    async def tell(self, *bodies: Body) -> None:
        await self._engine.event_store.apply(None, lambda: [PendingEvent(body, actor="owner") for body in bodies])

    async def seat(self, roster: Sequence[Student], arrangement: ClassArranged) -> None:
        students = tuple(seated(self._training, roster, arrangement.size))
        await self.tell(
            *([ClassSeated(students=students)] if students else []),
            *([arrangement] if arrangement != self._training.arrangement else []),
        )
        await self._catch_up(student.name for student in students)

    async def admit(self, student: Student) -> str:
        """Somebody who trains alone. Returns their name as it is known."""
        known = next((name for name in self._training.students if name.casefold() == student.name.casefold()), None)
        if known is None:
            await self.tell(ClassSeated(students=(student,)))
        return known or student.name

    async def mark_absent(self, name: str, *, absent: bool) -> None:
        if name not in self._training.students:
            raise unknown("student", name, self._training.students)
        await self.tell(ClassSeated(students=(self._training.students[name].model_copy(update={"absent": absent}),)))
        await self._catch_up([name])

    async def _catch_up(self, names: Iterable[str]) -> None:
        """Give the drill that the class is on to a latecomer, and to a student who is back and has not done it."""
        lesson, training = self._training.lesson, self._training
        if not (lesson and lesson.scenario):
            return
        terms = lesson.terms

        def has_it(name: str) -> bool:
            runs = (run for run in training.runs_of.get(name, ()) if run.terms.run >= terms.run and not run.void)
            return any(run.terms.drill == terms.drill and (run.begun_at or not run.over) for run in runs)

        present = (name for name in names if training.students[name].room and not training.students[name].absent)
        late = [name for name in present if not has_it(name)]
        await self.deal(late, lesson.scenario, terms.source, terms.seed, terms.speed)

    async def pause(self, *, on: bool) -> None:
        """Also holds the drafts that would go out by themselves, since no operator can see them meanwhile."""
        await self.tell(ClassPaused(on=on))
        rooms = (session for run in self._training.runs.values() if not run.terms.drill for session in run.sessions)
        for session in [room for room in rooms if room.status == "open"]:
            await self._engine.execute(_OWNER, Pause(id=uuid4().hex, session=session.id, on=on))

    async def start_for_all(self, scenario: Scenario, source: str | None, seed: int, speed: float) -> None:
        names = [name for name, student in self._training.students.items() if student.room and not student.absent]
        if not names:
            raise OzError("The class has nobody who is not marked absent.")
        await self.end_class()
        await self.deal(names, scenario, source, seed, speed)
        await self.tell(ClassMoved(run=self._training.runs_of[names[0]][-1].terms.run))

    async def find_drill(self, drill: str, *, anywhere: bool) -> tuple[Scenario, str | None]:
        """With the session that it is made from. Only an owner may name a path or a session."""
        await self._engine.refresh_design()
        files, source = await asyncio.to_thread(scenario_files, self._engine.folder), self._state.sessions.get(drill)
        if anywhere and drill.lower().endswith(".toml"):
            files[drill] = path_in(self._engine.folder, drill)
        if drill in files:
            return await asyncio.to_thread(read_scenario, files[drill], self._state.design), None
        if anywhere and source and not practice_of(source):
            return scenario_of(source), source.id
        raise unknown("drill", drill, files)

    async def deal(self, names: Iterable[str], scenario: Scenario, source: str | None, seed: int, speed: float) -> None:
        for name in names:
            await self.end([self._training.current(name)])
            number, sessions = next_run(self._state, scenario.people)
            dealt = {"seed": seed, "speed": speed, "planted": scenario.plant(seed), "source": source}
            terms = RunJoined.model_validate(
                {"run": number, "drill": scenario.name, "seats": {name: "operator"}, "scenario": scenario, **dealt}
            )
            for session in sessions:
                await self._open(
                    session, terms, drill_settings(self._state.design, scenario, self._training.tokens_left(name))
                )

    async def begin(self, run: TrainingRun) -> None:
        for session in reversed(run.sessions):
            await self.note(session.id, RunBegun(), None, "operator")

    async def next_round(self, brief: str, written: RawConfig) -> None:
        await self._engine.read_design()
        settings = room_settings(self._state.design, written)
        self._parsed(settings)  # A mistake must not end the round that is under way.
        if not (rooms := next_roles(self._training)):
            raise OzError("A round needs two students who are not marked absent. For one, start a drill.")
        await self.end_class()
        number = self._training.round + 1
        for room, seats in rooms.items():
            await self._open_room(number, room, seats, brief, settings)

    async def reset(self, name: str) -> None:
        """Starts afresh whatever that student is doing, for their whole room."""
        run = self._training.current(name)
        if run is None or run.scenario is None:
            raise OzError(f"{name} is in no drill or round just now.")
        terms, settings = run.terms, run.sessions[0].settings
        if terms.drill:
            await self.note(run.sessions[0].id, RunVoided(), None, "owner")
            await self.deal([name], run.scenario, terms.source, terms.seed, terms.speed)
            return
        present = [student for student in terms.seats if not self._training.students[student].absent]
        if len(present) < 2:
            raise OzError("Only one of that room is present. They will join others in the next round.")
        seats = terms.seats if len(present) == len(terms.seats) else roles_in(self._training, present)
        await self.end([run], abandon=True)
        number, (session,) = next_run(self._state, [f"room{terms.room}"])
        budget = self._training.tokens_left(next(student for student, role in seats.items() if role == "operator"))
        settings = settings if budget is None else settings.model_copy(update={"token_budget": budget})
        await self._open(session, terms.model_copy(update={"run": number, "seats": seats}), settings)
        files = {key: getattr(settings, key) for key in ("tools", "canned", "ui", "avatar")}
        await self._start_room(session, {key: file for key, file in files.items() if isinstance(file, str)})

    async def end_class(self) -> None:
        await self.tell(ClassMoved())
        await self.end(
            self._training.current(name) for name, student in self._training.students.items() if student.room
        )

    async def end(self, runs: Iterable[TrainingRun | None], *, abandon: bool = False) -> None:
        endings = (
            End(id=uuid4().hex, session=session.id, status="abandoned" if abandon or run.terms.drill else "completed")
            for run in dict.fromkeys(filter(None, runs))
            for session in run.sessions
        )
        await asyncio.gather(*(self._engine.execute(_OWNER, ending) for ending in endings))

    async def note(self, session: str, body: Body, turn: int | None, actor: Actor) -> None:
        await self._engine.event_store.apply(session, lambda: [PendingEvent(body, turn, actor)])

    async def _open_room(
        self, round_: int, room: int, seats: dict[str, ClassRole], brief: str, written: RawConfig
    ) -> None:
        number, (session,) = next_run(self._state, [f"room{room}"])
        operator = next(name for name, role in seats.items() if role == "operator")
        budget = self._training.tokens_left(operator)
        written = written if budget is None else {**written, "token_budget": budget}
        rules = CannedSettings.of(self._parsed(written)).guidelines
        scenario = Scenario(name="round", title=f"Round {round_}", brief=brief, rules=rules, seconds=ROUND_S)
        terms = RunJoined(run=number, drill=None, seats=seats, round=round_, room=room, scenario=scenario)
        await self._open(session, terms, self._state.design.settings_type())
        await self._start_room(session, written)

    def _parsed(self, written: RawConfig) -> Settings:
        return change_settings(self._state.design.settings_type(), self._state.design, written)

    async def _start_room(self, session: str, written: RawConfig) -> None:
        """As a live change, which reads the files that the settings name."""
        run = self._training.runs[max(self._training.runs)]
        try:
            await self._engine.execute(_OWNER, Configure(id=uuid4().hex, session=session, settings=dict(written)))
        except OzError:
            await self.end([run], abandon=True)
            raise
        await self.begin(run)

    async def _open(self, session: str, terms: RunJoined, settings: Settings) -> None:
        await self._engine.event_store.apply(session, partial(opening, session, terms, settings))
        self._engine.wake(session)
