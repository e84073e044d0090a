"""One session: its settings, its turns and its agents."""

import hashlib
from dataclasses import dataclass, field
from datetime import datetime
from typing import ClassVar, Literal

from pydantic import JsonValue

from oz_jupyter.core.events.sessions import Ending, Purpose, SessionStarted
from oz_jupyter.core.settings.backend import Backend
from oz_jupyter.core.settings.design import Design, Material
from oz_jupyter.core.settings.levels import Level
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.core.state.agents import AgentPool, PermissionRequests, SessionUsage, Work
from oz_jupyter.core.state.changes import Changes
from oz_jupyter.core.state.slices import Erasable, Slice
from oz_jupyter.core.state.turn import TurnState

SessionStatus = Literal["open"] | Ending


@dataclass(slots=True, eq=False)
class Phase(Erasable):
    """What is open to the participant just now. By itself, one chat; a feature's subclass can add steps."""

    design: Design
    """The design that the session follows, which the study's may have moved on from."""
    entry: int = 0
    """How many steps it has entered. A command names the one that it is meant for."""
    paused_at: datetime | None = None
    admitted: bool = True
    """Whether anything that the participant does may be recorded: they consented, or consent was taken elsewhere."""
    touched: bool = False
    """Whether anything but a turn has happened, so that it can no longer start afresh."""

    kept: ClassVar[tuple[str, ...]] = ("entry", "paused_at", "admitted", "touched")

    @property
    def chatting(self) -> bool:
        """Whether there is a chat."""
        return True

    @property
    def working(self) -> bool:
        """Whether the notebook is of any concern to the study."""
        return True

    @property
    def timed(self) -> bool:
        """Whether the participant's time is being measured."""
        return False

    @property
    def has_chatted(self) -> bool:
        """Whether a chat that is now closed was ever used."""
        return False

    @property
    def keys(self) -> frozenset[str]:
        """The settings that the design fixes for now."""
        return frozenset()

    @property
    def adjusted_keys(self) -> frozenset[str]:
        """The settings that follow what was written, but are filled in further for now."""
        return frozenset()

    @property
    def materials(self) -> tuple[Material, ...]:
        """The files that the participant and the agents are given."""
        return ()

    @property
    def task_files(self) -> tuple[Material, ...]:
        """The `materials`, less a notebook that was made only to give the participant an empty cell."""
        return ()

    @property
    def graded(self) -> bool:
        """Whether hidden tests will be run on the work."""
        return False

    def carries_over(self, earlier: TurnState, turn: TurnState) -> bool:
        """Return whether the backend that answers `turn` is told of `earlier`."""
        return earlier.chat == turn.chat


@dataclass(slots=True)
class SessionControl(Erasable):
    """How a session's settings came to be, and what has been set by hand since."""

    kept = ("live", "declared_level", "level_set", "paused", "managed")

    moved_at: datetime
    """When its level last changed, or the engine came back."""
    declared: dict[str, JsonValue] = field(default_factory=dict)
    """The arguments of `study.session`."""
    declared_level: Level = "manual"
    """The level before any was set by hand."""
    live: tuple[str, ...] = ()
    """Which of level and backend are set by hand."""
    level_set: int = 0
    """Sequence number of the event that last set the level."""
    paused: bool = False
    """The operator has paused automation, so every draft waits for review."""
    backends: dict[str, Backend] = field(default_factory=dict)
    """Every backend that it has had, by label."""
    managed: bool = False
    """A feature made it, so `study.session` does not change it, and the operator's list leaves it out."""


@dataclass(slots=True)
class ParticipantCursor:
    """Counts only changes that the participant can see, since gaps in the log's numbers would betray the rest."""

    position: int = 0
    cleared_at: int = 0
    profile_at: int = 0
    page_at: int = 0
    replies: dict[int, int] = field(default_factory=dict)
    """The turn of each reply's place."""
    turns: Changes[int] = field(default_factory=Changes)

    def advance(self) -> int:
        """Count one visible change, and return its position."""
        self.position += 1
        return self.position


@dataclass(slots=True)
class BackstageChanges:
    """When each thing that an operator sees last changed, as the sequence number of an event."""

    turns: Changes[int] = field(default_factory=Changes)
    toolkit: int = 0


@dataclass(slots=True)
class Erasure:
    """How far a withdrawal has got."""

    copies: tuple[str, ...] = ()
    """Where the participant's words may still be, out of Oz's reach."""
    task_folders: tuple[str, ...] = ()
    sites: tuple[str, ...] = ()
    done: bool = False


@dataclass(slots=True, eq=False)
class SessionState(Erasable):
    """One session. What a feature knows about it is in `slices`."""

    kept = ("status", "ended_at", "erasure", "chat", "turns", "commands", "cursor", "changes", "slices")

    id: str
    start: SessionStarted
    started_at: datetime
    features: object
    """Read it with `features_of`, whose type depends on this one."""
    settings: Settings
    control: SessionControl
    phase: Phase
    status: SessionStatus = "open"
    ended_at: datetime | None = None
    erasure: Erasure = field(default_factory=Erasure)
    chat: int = 1
    """Goes up with each reset."""
    turns: dict[int, TurnState] = field(default_factory=dict)
    open_turns: dict[int, TurnState] = field(default_factory=dict)
    pool: AgentPool = field(default_factory=AgentPool)
    usage: SessionUsage = field(default_factory=SessionUsage)
    requests: PermissionRequests = field(default_factory=PermissionRequests)
    commands: dict[str, int | None] = field(default_factory=dict)
    """The commands already carried out, each with the turn that it acted on."""
    cursor: ParticipantCursor = field(default_factory=ParticipantCursor)
    changes: BackstageChanges = field(default_factory=BackstageChanges)
    slices: dict[type[Slice], Slice] = field(default_factory=dict)

    def forget(self) -> None:
        Erasable.forget(self)
        self.settings = type(self.settings)()
        for part in (*self.turns.values(), *self.slices.values()):
            part.forget()

    @property
    def participant(self) -> str:
        """The participant's id."""
        return self.start.participant

    @property
    def purpose(self) -> Purpose:
        """What it is run for."""
        return self.start.purpose

    @property
    def last_turn(self) -> int:
        """The number of its last turn, which in a salvaged log may be more than the count of turns."""
        return next(reversed(self.turns), 0)

    @property
    def work(self) -> Work | None:
        """The first attempt under way. Several are always on one turn."""
        return next(iter(self.pool.works.values()), None)

    def doing(self, work: Work) -> bool:
        """Return whether that attempt is still under way."""
        return self.pool.works.get(work.attempt.slot) is work

    @property
    def waiting(self) -> list[TurnState]:
        """The open turns for which no reply is on its way, and whose product is not running its tools."""
        return [
            turn
            for turn in self.open_turns.values()
            if not (turn.reply.outgoing or turn.reply.covered or turn.reply.with_product)
        ]

    @property
    def sending(self) -> list[TurnState]:
        """The open turns whose reply is on its way."""
        return [turn for turn in self.open_turns.values() if turn.reply.outgoing]

    @property
    def over_budget(self) -> bool:
        """Whether it has used up its `token_budget`."""
        return self.settings.token_budget is not None and self.usage.spent >= self.settings.token_budget

    def token(self, purpose: object) -> str:
        """Return a code that is always the same for this session and purpose."""
        return hashlib.sha256(f"{self.id} {self.started_at.isoformat()} {purpose}".encode()).hexdigest()
