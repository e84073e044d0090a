"""Runs a class: seats its students, and starts and ends their drills and rounds."""

import asyncio
from collections.abc import Iterable, Sequence
from functools import partial
from uuid import uuid4

from oz_jupyter.engine.engine import Engine
from oz_jupyter.files.paths import path_in
from oz_jupyter.files.scenarios import read_scenario, scenario_files
from oz_jupyter.model import commands as c
from oz_jupyter.model.errors import OzError, unknown
from oz_jupyter.model.events import Actor, Body, Fact
from oz_jupyter.model.events import training as x
from oz_jupyter.model.seats import Seat
from oz_jupyter.model.settings.assistant import Settings, change
from oz_jupyter.model.settings.backend import Written
from oz_jupyter.model.state.training import Run
from oz_jupyter.model.training import classroom, dealing
from oz_jupyter.model.training.scenario import Scenario

_OWNER = Seat(role="owner")


class Instructor:
    """Its caller makes one call at a time."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._state = engine.state
        self._training = engine.state.training

    async def tell(self, *bodies: Body) -> None:
        await self._engine.ledger.apply(None, lambda: [Fact(body, actor="owner") for body in bodies])

    async def seat(self, roster: Sequence[x.Student], arrangement: x.ClassArranged) -> None:
        students = tuple(classroom.seated(self._training, roster, arrangement.size))
        await self.tell(
            *([x.ClassSeated(students=students)] if students else []),
            *([arrangement] if arrangement != self._training.arrangement else []),
        )
        await self._catch_up(each.name for each in students)

    async def admit(self, student: x.Student) -> str:
        """Somebody who trains alone. Returns their name as it is known."""
        known = next((name for name in self._training.students if name.casefold() == student.name.casefold()), None)
        if known is None:
            await self.tell(x.ClassSeated(students=(student,)))
        return known or student.name

    async def mark_absent(self, name: str, *, absent: bool) -> None:
        if name not in self._training.students:
            raise unknown("student", name, self._training.students)
        await self.tell(x.ClassSeated(students=(self._training.students[name].model_copy(update={"absent": absent}),)))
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
        await self.tell(x.ClassPaused(on=on))
        rooms = (each for run in self._training.runs.values() if not run.terms.drill for each in run.sessions)
        for session in [each for each in rooms if each.status == "open"]:
            await self._engine.execute(_OWNER, c.Pause(id=uuid4().hex, session=session.id, on=on))

    async def start_for_all(self, scenario: Scenario, source: str | None, seed: int, speed: float) -> None:
        if not (names := [name for name, each in self._training.students.items() if each.room and not each.absent]):
            raise OzError("The class has nobody who is not marked absent.")
        await self.end_class()
        await self.deal(names, scenario, source, seed, speed)
        await self.tell(x.ClassMoved(run=self._training.runs_of[names[0]][-1].terms.run))

    async def find_drill(self, drill: str, *, anywhere: bool) -> tuple[Scenario, str | None]:
        """With the session that it is made from. Only an owner may name a path or a session."""
        await self._engine.refresh_design()
        files, source = await asyncio.to_thread(scenario_files, self._engine.folder), self._state.sessions.get(drill)
        if anywhere and drill.lower().endswith(".toml"):
            files[drill] = path_in(self._engine.folder, drill)
        if drill in files:
            return await asyncio.to_thread(read_scenario, files[drill], self._state.design), None
        if anywhere and source and not source.practice:
            return dealing.scenario_of(source), source.id
        raise unknown("drill", drill, files)

    async def deal(self, names: Iterable[str], scenario: Scenario, source: str | None, seed: int, speed: float) -> None:
        for name in names:
            await self.end([self._training.current(name)])
            number, sessions = dealing.next_run(self._state, scenario.people)
            dealt = {"seed": seed, "speed": speed, "planted": scenario.plant(seed), "source": source}
            terms = x.RunJoined.model_validate(
                {"run": number, "drill": scenario.name, "seats": {name: "operator"}, "scenario": scenario, **dealt}
            )
            for session in sessions:
                await self._open(session, terms, dealing.drill_settings(scenario, self._training.tokens_left(name)))

    async def begin(self, run: Run) -> None:
        for session in reversed(run.sessions):
            await self.note(session.id, x.RunBegun(), None, "operator")

    async def next_round(self, brief: str, written: Written) -> None:
        await self._engine.read_design()
        settings = dealing.room_settings(self._state.design, written)
        change(Settings(), self._state.design, settings)  # A mistake must not end the round that is under way.
        if not (rooms := classroom.next_roles(self._training)):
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
            await self.note(run.sessions[0].id, x.RunVoided(), None, "owner")
            await self.deal([name], run.scenario, terms.source, terms.seed, terms.speed)
            return
        present = [each for each in terms.seats if not self._training.students[each].absent]
        if len(present) < 2:
            raise OzError("Only one of that room is present. They will join others in the next round.")
        seats = terms.seats if len(present) == len(terms.seats) else classroom.roles_in(self._training, present)
        await self.end([run], "abandoned")
        number, (session,) = dealing.next_run(self._state, [f"room{terms.room}"])
        budget = self._training.tokens_left(next(each for each, role in seats.items() if role == "operator"))
        settings = settings if budget is None else settings.model_copy(update={"token_budget": budget})
        await self._open(session, terms.model_copy(update={"run": number, "seats": seats}), settings)
        await self._start_room(
            session,
            {
                key: each
                for key in ("tools", "canned", "ui", "avatar")
                if isinstance(each := getattr(settings, key), str)
            },
        )

    async def end_class(self) -> None:
        await self.tell(x.ClassMoved())
        await self.end(self._training.current(name) for name, each in self._training.students.items() if each.room)

    async def end(self, runs: Iterable[Run | None], status: str | None = None) -> None:
        endings = (
            c.End.model_validate(
                {
                    "id": uuid4().hex,
                    "session": each.id,
                    "status": status or ("abandoned" if run.terms.drill else "completed"),
                }
            )
            for run in dict.fromkeys(filter(None, runs))
            for each in run.sessions
        )
        await asyncio.gather(*(self._engine.execute(_OWNER, each) for each in endings))

    async def note(self, session: str, body: Body, turn: int | None, actor: Actor) -> None:
        await self._engine.ledger.apply(session, lambda: [Fact(body, turn, actor)])

    async def _open_room(
        self, round_: int, room: int, seats: dict[str, x.ClassRole], brief: str, written: Written
    ) -> None:
        number, (session,) = dealing.next_run(self._state, [f"room{room}"])
        operator = next(name for name, role in seats.items() if role == "operator")
        budget = self._training.tokens_left(operator)
        written = written if budget is None else {**written, "token_budget": budget}
        rules = change(Settings(), self._state.design, written).guidelines
        scenario = Scenario(name="round", title=f"Round {round_}", brief=brief, rules=rules, seconds=dealing.ROUND_S)
        terms = x.RunJoined(run=number, drill=None, seats=seats, round=round_, room=room, scenario=scenario)
        await self._open(session, terms, Settings())
        await self._start_room(session, written)

    async def _start_room(self, session: str, written: Written) -> None:
        """As a live change, which reads the files that the settings name."""
        run = self._training.runs[max(self._training.runs)]
        try:
            await self._engine.execute(_OWNER, c.Configure(id=uuid4().hex, session=session, settings=dict(written)))
        except OzError:
            await self.end([run], "abandoned")
            raise
        await self.begin(run)

    async def _open(self, session: str, terms: x.RunJoined, settings: Settings) -> None:
        await self._engine.ledger.apply(session, partial(dealing.opening, session, terms, settings))
        self._engine.crew(session)
