"""Builds the events of one imported session."""

import hashlib
from datetime import datetime
from itertools import chain

from pydantic import JsonValue

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import UNKNOWN_TIME, Actor, Body, PendingEvent
from oz_jupyter.core.events.sessions import Ending, SessionEnded, SessionStarted
from oz_jupyter.core.events.turns import Decision, TurnAnswered, TurnAsked, TurnMerged, TurnOpened
from oz_jupyter.core.names import Spellings
from oz_jupyter.core.parts import parts_of
from oz_jupyter.core.settings.levels import Level
from oz_jupyter.core.state.study import State
from oz_jupyter.core.version import VERSION
from oz_jupyter.features.imports.feature import ActionImported, BlockImported, Options, SessionImported
from oz_jupyter.features.procedure import facts
from oz_jupyter.features.procedure.design.study import design_of
from oz_jupyter.features.procedure.events import BlockEnded


class Names:
    """Spells each participant, condition and task in one way: as the study does, or else as the file first does."""

    def __init__(self, state: State) -> None:
        sessions, design = state.sessions.values(), design_of(state)
        self.sessions = Spellings(state.sessions)
        self.participants = state.participants()
        self.conditions = Spellings([*design.conditions, *filter(None, chain(*map(facts.conditions, sessions)))])
        self.tasks = Spellings([*design.tasks, *filter(None, chain(*map(facts.tasks, sessions)))])


class Conversation:
    """One imported session, built up event by event."""

    def __init__(
        self, form: str, session: str, participant: str, options: Options, names: Names, start: datetime | None
    ) -> None:
        """A time of None is one that the file does not give."""
        for name in (session, participant):
            if not name or len(name) > 200 or not name.isprintable():
                raise OzError(f"{name[:40]!r} cannot be an id, which is one short line.")
        self.session = names.sessions.of(options.prefix + session)
        self._names = names
        self.turns = 0
        self.fingerprint = ""
        self.events: list[PendingEvent] = []
        self._open: list[int] = []
        self._block: BlockImported | None = None
        self._latest: datetime | None = start
        started = SessionStarted(
            participant=names.participants.of(options.prefix + participant),
            sitting=1,
            purpose="study",
            oz_version=VERSION,
            imported=form,
        )
        self.add(started, start, "owner")

    def add(self, body: Body, time: datetime | None, actor: Actor, turn: int | None = None) -> None:
        """Add an event. Raises `OzError` if its time is before the last one's."""
        if time and self._latest and time < self._latest:
            raise OzError("Its time is before that of the line above it. Put each session's lines in order.")
        self._latest = time or self._latest
        self.events.append(PendingEvent(body, turn, actor, time or UNKNOWN_TIME))

    def enter(self, condition: str | None, task: str | None) -> None:
        """Begin a block, if the condition or the task has changed."""
        block, names = self._block, self._names
        condition, task = condition and names.conditions.of(condition), task and names.tasks.of(task)
        if (condition, task) != ((block.condition, block.task) if block else (None, None)):
            self._leave()
            self._block = BlockImported(number=block.number + 1 if block else 1, condition=condition, task=task)
            self.add(self._block, None, "oz")

    def ask(self, text: str, time: datetime | None, model: str | None = None) -> None:
        """Add a participant's message."""
        self.turns += 1
        self._open.append(self.turns)
        level: Level = "auto" if model else "manual"
        asked = TurnAsked(parts=parts_of(text), level=level, backend=model or "human", task=self._task)
        self.add(asked, time, "participant", self.turns)

    def answer(
        self,
        text: str,
        time: datetime | None,
        *,
        operator: str | None = None,
        model: str | None = None,
        canned: bool = False,
    ) -> None:
        """Add a reply to the latest message, which covers earlier open ones. With none open, it is unprompted."""
        actor: Actor = "backend" if model else "operator"
        if not self._open:
            self.turns += 1
            opened = TurnOpened(level="auto" if model else "manual", backend=model or "human", task=self._task)
            self.add(opened, time, actor, self.turns)
        for number in self._open[:-1]:
            self.add(TurnMerged(into=self.turns), time, actor, number)
        decision: Decision = "automatic" if model else "canned" if canned else "written"
        answered = TurnAnswered(parts=parts_of(text), decision=decision, source=model or "human", operator=operator)
        self.add(answered, time, actor, self.turns)
        self._open = []

    def act(self, action: str, fields: dict[str, JsonValue], time: datetime | None, actor: Actor) -> None:
        self.add(ActionImported(action=action, fields=fields), time, actor, self.waiting)

    def end(self, status: Ending, *, named: bool = True) -> "Conversation":
        """End the session, and give it a fingerprint. Unless `named`, that ignores its id, which is the file's name."""
        self._leave()
        self.add(SessionEnded(status=status), self._latest, "oz")
        started, said = self.events[0].body, hashlib.sha256()
        assert isinstance(started, SessionStarted)
        said.update(repr((self.session, started.participant) if named else ()).encode())
        for event in self.events[1:]:
            try:
                fields = event.body.model_dump_json(exclude_defaults=True)
            except ValueError:
                raise OzError("It has half of a character, which cannot be stored.") from None
            said.update(f"{event.time} {event.body.kind} {fields}".encode())
        self.fingerprint = said.hexdigest()[:24]
        self.events.append(PendingEvent(SessionImported(fingerprint=self.fingerprint), actor="owner"))
        return self

    @property
    def waiting(self) -> int | None:
        """The number of the latest message without a reply, or None."""
        return self._open[-1] if self._open else None

    @property
    def _task(self) -> str | None:
        return self._block.task if self._block else None

    def _leave(self) -> None:
        if self._block:
            self.add(BlockEnded(block=self._block.number, outcome="ended"), None, "oz")
            self._open = []
