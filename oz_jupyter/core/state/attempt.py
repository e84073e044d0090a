"""One try by a backend at a draft."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from pydantic import JsonValue

from oz_jupyter.core.events.base import Actor, Body
from oz_jupyter.core.events.drafts import AttemptRole, Failure
from oz_jupyter.core.parts import Part, Parts
from oz_jupyter.core.settings.backend import HUMAN, Backend
from oz_jupyter.core.settings.settings import AgentSlot
from oz_jupyter.core.state.slices import Erasable
from oz_jupyter.core.state.tokens import Tally

AttemptStatus = Literal["drafting", "ready", "rejected", "failed", "cancelled"]
ToolStatus = Literal["running", "ok", "error", "denied", "interrupted"]


@dataclass(slots=True)
class ToolCall:
    """One call of a tool."""

    name: str
    input: JsonValue
    application: bool
    status: ToolStatus = "running"
    output: str = ""


@dataclass(slots=True, eq=False)
class Attempt(Erasable):
    """One try by a backend at a draft, or at judging one."""

    kept = ("ended_at", "status", "passed", "failure", "rejected_by", "counted", "estimated_tokens", "excused_s")

    number: int
    backend: str
    rehearsal: bool
    slot: AgentSlot
    stage: int
    role: AttemptRole
    operator: str | None
    started_at: datetime
    definition: Backend = HUMAN
    ended_at: datetime | None = None
    status: AttemptStatus = "drafting"
    draft: Parts | None = None
    written: str | None = None
    passed: bool | None = None
    """The verdict that it gave, or the last that it was given."""
    leak: str | None = None
    """Why it may not go out unless a person sends it."""
    failure: Failure | None = None
    reason: str | None = None
    rejected_by: Actor | None = None
    note: str | None = None
    counted: Tally | None = None
    estimated_tokens: int = 0
    tools: dict[str, ToolCall] = field(default_factory=dict)
    extras: dict[str, Part] = field(default_factory=dict)
    """What its tools have added to the draft."""
    excused_s: float = 0.0
    """How long a person took over its permissions, which does not count against its deadline."""

    @property
    def instructed(self) -> bool:
        """Whether its writer could follow the turn's instructions. A scripted one cannot."""
        scripted = self.rehearsal or self.definition.kind == "script"
        return not self.operator and not scripted and self.definition.takes_note

    @property
    def usage(self) -> Tally | None:
        """Its tokens, or None if it called no model."""
        return self.counted or (Tally() if self.estimated_tokens else None)


@dataclass(slots=True, eq=False)
class Pipeline(ABC):
    """A feature's way of taking one turn through several attempts. Without one, the last attempt stands."""

    entered: int
    """How many attempts there were before its present step. Those are overtaken."""
    carry: Attempt | None
    """The draft that it has so far."""
    feedback: str | None
    """The notes with which that is to be revised."""

    @property
    @abstractmethod
    def waiting(self) -> bool:
        """Whether it has stopped for the operator."""

    @property
    @abstractmethod
    def finished(self) -> bool:
        """Whether it has no step left."""

    @abstractmethod
    def holdup(self) -> str:
        """Return where it has stopped, and how the operator can move it on."""

    @abstractmethod
    def candidates(self, drafts: list[Attempt]) -> list[Attempt]:
        """Return the drafts that could be sent now, given those that its present step has finished."""

    @abstractmethod
    def retry(self, rejected: Attempt) -> Body:
        """Return the event that sets it going again after a rejection."""
