"""What a feature can declare, and every place where the core asks it. Each has a default that does nothing."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from types import ModuleType
from typing import Any, ClassVar, Literal, NamedTuple, Protocol, Self

from oz_jupyter.core.columns import FrameTable, TurnColumns
from oz_jupyter.core.commands import Declare, SessionCommand
from oz_jupyter.core.events.base import Body, PendingEvent
from oz_jupyter.core.events.sessions import CopiesListed
from oz_jupyter.core.events.turns import TurnRouted
from oz_jupyter.core.parts import Part, Parts
from oz_jupyter.core.prompt import Brief, Prompt
from oz_jupyter.core.record import Record
from oz_jupyter.core.report import Results, ResultTopic, SetupTopic
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.settings.backend import RawConfig
from oz_jupyter.core.settings.design import Design
from oz_jupyter.core.settings.settings import AgentSlot, Settings
from oz_jupyter.core.state.agents import Work
from oz_jupyter.core.state.outline import SessionFact
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.core.tables import Commands, Folds

Need = Literal["reply", "review", "rescue", "permission", "setup", "completion", "aside"]
"""What a session needs of the operator."""
Fields = dict[str, object]
"""Values for fields that the curtain declares. It drops any other."""


class Timer(NamedTuple):
    """A rule to apply when a time has come."""

    at: datetime
    rule: Callable[[], list[PendingEvent]]


class Attendance(NamedTuple):
    """Who is connected to a session."""

    watched: bool
    """A backstage panel is open on it, if only an observer's."""
    alone_since: datetime | None
    """None while an operator's panel is open."""
    absent_since: datetime | None
    """None while one of the participant's panels is open."""


class ReplyDelay(NamedTuple):
    """How a reply that is settled is held back."""

    seconds: float = 0
    speed: float | None = None
    """Characters a second. With none, it appears whole."""


class Stopwatch(Protocol):
    """A clock that can be paused, by which a session's deadlines run."""

    paused_at: datetime | None

    def seconds(self, start: datetime, end: datetime) -> float:
        """Return the time between the two, less pauses."""

    def paused_s(self, since: datetime) -> float:
        """Return the length of the finished pauses since then."""


class TurnViewPart(Record):
    """Fields that a feature adds to an operator's view of a turn."""

    @classmethod
    @abstractmethod
    def of(cls, session: SessionState, turn: TurnState) -> Self:
        """Return their values."""


class SessionViewPart(Record):
    """Fields that a feature adds to an operator's view of a session, or to the toolkit."""

    @classmethod
    @abstractmethod
    def of(cls, state: State, session: SessionState, seat: Seat) -> Self:
        """Return their values."""


class Feature:
    """One feature. Its methods are pure, and the core calls them in the order of the feature list."""

    settings: ClassVar[type[Settings] | None] = None
    design: ClassVar[type[Design] | None] = None
    events: ModuleType | None = None
    """The module that defines its kinds of event, if that is not its own."""
    folds: ClassVar[Folds] = Folds()
    commands: ClassVar[Commands] = Commands()
    requests: ClassVar[Sequence[type[Record]]] = ()
    """What a client may send besides commands. Each needs a handler in the server."""
    server_messages: ClassVar[Sequence[type[Record]]] = ()
    """What the server may send."""
    turn_view: ClassVar[type[TurnViewPart] | None] = None
    session_view: ClassVar[type[SessionViewPart] | None] = None
    toolkit: ClassVar[type[SessionViewPart] | None] = None
    turn_columns: ClassVar[Sequence[TurnColumns]] = ()
    tables: ClassVar[Sequence[FrameTable[Any]]] = ()
    """Its own DataFrames."""
    facts: ClassVar[Sequence[SessionFact[object]]] = ()
    """What it asks of every session in a study, and so needs in each one's outline."""
    service: ClassVar[str | None] = None
    """Its `engine.service.Service`, as "module:Class". Only an engine imports it."""

    # Starting and configuring a session

    def on_start(self, state: State, command: Declare) -> list[PendingEvent]:
        """Return more events for a session that is starting."""
        return []

    def check_settings(self, state: State, settings: Settings) -> None:
        """Refuse settings that this study cannot honour."""

    def later_settings(self, state: State, design: Design, declared: RawConfig) -> list[Settings]:
        """Return the settings that a session may be given later, so that mistakes in them show now."""
        return []

    def upcoming(self, state: State, session: SessionState) -> SessionState | None:
        """Return a copy of the session as it will be when its chat opens, to start agents by."""
        return None

    def files_read(
        self, session: SessionState | None, design: Design, versions: Mapping[str, str]
    ) -> list[PendingEvent]:
        """Return events for files that have just been read. `session` is None if it is just starting on `design`."""
        return []

    # Commands

    def before_command(self, session: SessionState, seat: Seat, command: SessionCommand) -> list[PendingEvent]:
        """Refuse a command to an open session, or return events that go before its own."""
        return []

    def after_command(
        self, session: SessionState, seat: Seat, command: SessionCommand, events: list[PendingEvent]
    ) -> list[PendingEvent]:
        """Return events that go after a command's own, which are not in the state yet."""
        return []

    def unqualified(self, state: State, seat: Seat) -> str | None:
        """Return why this seat may not answer a real participant."""
        return None

    def check_turn(self, turn: TurnState, seat: Seat) -> None:
        """Refuse to let this seat act on a turn."""

    def is_prepared(self, state: State, session: SessionState, text: str, *, picked: bool) -> bool:
        """Return whether an operator's text was written beforehand."""
        return False

    def has_prepared(self, session: SessionState, part: Part) -> bool:
        """Return whether some other part of an operator's reply was made beforehand."""
        return False

    def forbids_own_words(self, session: SessionState) -> str | None:
        """Return why the operator may send only prepared text."""
        return None

    # Opening a turn

    def classify(self, session: SessionState, text: str) -> str | None:
        """Return the kind of request that a message is. The first answer counts, and with none it has no route."""
        return None

    def route(self, state: State, session: SessionState, route: TurnRouted) -> TurnRouted:
        """Return the route for a kind of request, given what earlier features made of it."""
        return route

    def plan_turn(self, state: State, session: SessionState, number: int) -> list[Body]:
        """Return what is settled about a turn as it is asked."""
        return []

    # Drafting

    def first_slot(self, session: SessionState, kind: str) -> AgentSlot | None:
        """Return the slot that drafts a kind of request in place of `backend`. The first answer counts."""
        return None

    def brief(self, session: SessionState, slot: AgentSlot, brief: Brief) -> Brief:
        """Return what a slot's agent is started with, given what earlier features made of it."""
        return brief

    def occupies(self, session: SessionState, slot: AgentSlot) -> bool:
        """Return whether a person is using that agent, so that it must get no message and must not be ended."""
        return False

    def amend_prompt(self, session: SessionState, work: Work, prompt: Prompt) -> Prompt:
        """Return the prompt for an attempt, given what earlier features made of it."""
        return prompt

    def advance(self, session: SessionState, turn: TurnState) -> list[PendingEvent]:
        """Return the events that take a turn into, through or out of this feature's `Pipeline`."""
        return []

    def owes_pipeline(self, session: SessionState, turn: TurnState) -> bool:
        """Return whether a turn has yet to enter a pipeline that it must pass."""
        return False

    def keeps_attempt(self, session: SessionState, work: Work) -> bool | None:
        """Return whether an attempt of its pipeline still fits the settings, or None for any other attempt."""
        return None

    def finish_attempt(self, session: SessionState, work: Work, text: str) -> list[PendingEvent]:
        """Return the events for a backend's text, if that is something other than a draft."""
        return []

    # Holds on delivery

    def rewrite(self, session: SessionState, text: str) -> str:
        """Return a backend's text as it may be shown."""
        return text

    def objection(self, session: SessionState, parts: Parts, model: str | None) -> str | None:
        """Return why these parts may go out only on a person's word."""
        return None

    def forbids_streaming(self, session: SessionState, turn: TurnState) -> bool:
        """Return whether a turn's draft must be whole before any of it is shown."""
        return False

    def safe_start(self, session: SessionState, turn: TurnState, text: str) -> str:
        """Return as much of an unfinished draft as may be shown."""
        return text

    def delay(self, session: SessionState, turns: Sequence[TurnState]) -> ReplyDelay | None:
        """Return how to hold back the reply to these turns, or None to let it go at once."""
        return None

    def unreachable(self, turn: TurnState) -> bool:
        """Return whether nothing can reach whoever asked just now. It must also forbid streaming, and give a delay."""
        return False

    def delivered(self, turns: Sequence[TurnState], *, instructed: bool, delayed: bool) -> list[PendingEvent]:
        """Return events for a reply that has gone out, having followed its instructions and its delay or not."""
        return []

    def on_reply(self, session: SessionState, turn: int, parts: Parts) -> list[PendingEvent]:
        """Return what a reply's parts do as it goes out. These events are committed together with it."""
        return []

    # What happens by itself

    def next_step(self, state: State, session: SessionState) -> list[PendingEvent]:
        """Return the events that follow from the state. Called after every change, until nothing follows."""
        return []

    def timers(self, session: SessionState, attendance: Attendance) -> Iterable[Timer]:
        """Return what is due, and when. None is asked for while the session is paused."""
        return ()

    def stopwatch(self, state: State, session: SessionState) -> Stopwatch | None:
        """Return the clock of a session's deadlines, if that can be paused."""
        return None

    def recover(self, session: SessionState) -> list[PendingEvent]:
        """Return the events that account for the engine having stopped."""
        return []

    def stays_loaded(self, session: SessionState) -> bool:
        """Return whether a session must be in memory, since it has work owed."""
        return False

    def restore(self, state: State, session: SessionState) -> None:
        """Do to the study what the events of a resting session did. Read only its `facts`, or it will load."""

    def rejoin(self, state: State, session: SessionState) -> None:
        """Point a session that has just been loaded, apart from the study, at what it shares with the study."""

    def leftovers(self, state: State, session: SessionState) -> CopiesListed | None:
        """Return what a session has left outside the log, as it is withdrawn."""
        return None

    # What is shown

    def need(self, session: SessionState) -> Need | None:
        """Return what the operator has to do, when no turn needs them."""
        return None

    def toolkit_changed(self, state: State, session: SessionState) -> int:
        """Return the last event outside this session that changed its toolkit."""
        return 0

    def profile_fields(self, session: SessionState) -> Fields:
        """Return its values for the participant's `Profile`."""
        return {}

    def message_fields(self, session: SessionState, turn: TurnState) -> Fields:
        """Return its values for a reply's `Message`."""
        return {}

    def chat_fields(self, session: SessionState, now: datetime, *, new_page: bool) -> Fields:
        """Return its values for the participant's `Chat`. With `new_page`, they lack what is around the chat."""
        return {}

    # The method section and the ethics statement

    def report(self, topic: ResultTopic, of: Results) -> Iterable[str]:
        """Return its paragraphs on what happened, in Markdown."""
        return ()

    def describe(self, topic: SetupTopic, design: Design, used: Sequence[Settings]) -> Iterable[str]:
        """Return its sentences on what a study with these settings does."""
        return ()
