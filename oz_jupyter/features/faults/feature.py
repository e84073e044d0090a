"""Plans each turn's fault, asks the backend for it, and logs whether it went out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, takewhile
from typing import Annotated, Literal, Self

from pydantic import Field

from oz_jupyter.core.columns import Column, TurnColumns
from oz_jupyter.core.errors import OzError, wrong
from oz_jupyter.core.events.base import Body, Content, Event, PendingEvent
from oz_jupyter.core.events.turns import TurnAnswered, TurnMerged
from oz_jupyter.core.feature import Feature, ReplyDelay, TurnViewPart
from oz_jupyter.core.prompt import Prompt, with_instruction
from oz_jupyter.core.record import Record
from oz_jupyter.core.report import Results, ResultTopic, SetupTopic, distinct, tally, were
from oz_jupyter.core.settings.design import Design
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.core.state.agents import Work
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.state.study import State
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.core.tables import Folds, turn_of
from oz_jupyter.core.written import Table, one_or_more, shorthand
from oz_jupyter.features.checks.feature import Check, CheckSettings
from oz_jupyter.features.procedure.state import progress_of

folds = Folds()
FaultKind = Literal["delay", "refusal", "misunderstanding", "bug"]
_ASKS = {
    "delay": "",
    "refusal": "Politely decline this request, as if it were beyond you.",
    "misunderstanding": "Misread this request in a plausible way, and answer what you misread.",
    "bug": "Put one subtle bug in your code, such as an off-by-one, so that it runs but gives a wrong result.",
}


_Seconds = Annotated[float, Field(ge=0, le=3600, strict=True)]


class Fault(Table):
    """A planned mistake, and the turns that get it."""

    kind: FaultKind
    """The kind of mistake: "delay", "refusal", "misunderstanding" or "bug"."""
    turns: Annotated[tuple[Annotated[int, Field(ge=1)], ...], one_or_more(int)] = ()
    """The turns that get the fault, counted from the start of each block."""
    rate: Annotated[float, Field(ge=0, le=1, strict=True)] = 0.0
    """The chance that any turn gets the fault, drawn from the study's seed."""
    seconds: _Seconds = 15.0
    """For a delay, how much longer the reply is held."""
    ask: str | None = None
    """The words in which the backend is asked for the mistake."""
    check: Annotated[Check | None, shorthand(lambda given: given or None, Check)] = None
    """For a bug, a command that finds out whether the code that was sent really fails."""

    @property
    def instruction(self) -> str:
        return self.ask or _ASKS[self.kind]

    def check_written(self) -> None:
        if not self.turns and "rate" not in self.model_fields_set:
            raise OzError("A fault needs turns, such as [3, 7], or a rate, such as 0.2.")
        if "seconds" in self.model_fields_set and self.kind != "delay":
            raise wrong("seconds", 'Only a fault with kind = "delay" takes seconds.')


class FaultSettings(CheckSettings):
    """Plans faults."""

    faults: Annotated[tuple[Fault, ...], one_or_more(Fault)] = ()
    """Mistakes that the assistant makes on purpose, such as [{kind = "bug", turns = [3]}].

    See [Faults](illusion.md#faults).
    """

    @property
    def checks(self) -> list[Check]:
        return [*super().checks, *(fault.check for fault in self.faults if fault.check)]


class FaultPlanned(Body):
    """A turn is to have this fault."""

    kind = "fault.planned"
    fault: Fault


class FaultDelivered(Body):
    """A turn's fault has gone out."""

    kind = "fault.delivered"


class FaultTested(Body):
    """The fault's check was run on the reply. `fails` is None if that tells nothing."""

    kind = "fault.tested"
    fails: bool | None
    output: Content[str] = ""


@dataclass(slots=True)
class TurnFault(Slice):
    """The fault that is planned for a turn."""

    kept = ("fault", "delivered", "fails")

    fault: Fault | None = None
    delivered: bool = False
    fails: bool | None = None
    """Whether the reply's code fails the fault's check."""


@dataclass(slots=True)
class Untested(Slice):
    """A session's turns whose fault's check is still to be run."""

    turns: list[TurnState] = field(default_factory=list)


def fault_of(turn: TurnState) -> Fault | None:
    """Return the fault that is planned for a turn."""
    return TurnFault.of(turn).fault


@folds.on(FaultPlanned)
def _planned(session: SessionState, body: FaultPlanned, event: Event) -> None:
    TurnFault.of(turn_of(session, event)).fault = body.fault


@folds.on(FaultDelivered)
def _delivered(session: SessionState, body: FaultDelivered, event: Event) -> None:
    TurnFault.of(turn_of(session, event)).delivered = True


@folds.on(TurnAnswered, TurnMerged)
def _await_check(session: SessionState, body: TurnAnswered | TurnMerged, event: Event) -> None:
    """Whoever wrote the reply, and whatever they ticked, only the check can say whether its code fails."""
    if (fault := fault_of(turn := turn_of(session, event))) and fault.check:
        Untested.of(session).turns.append(turn)


@folds.on(FaultTested)
def _tested(session: SessionState, body: FaultTested, event: Event) -> None:
    turn, untested = turn_of(session, event), Untested.of(session)
    TurnFault.of(turn).fails = body.fails
    untested.turns = [other for other in untested.turns if other is not turn]


class FaultView(Record):
    """A turn's planned fault."""

    kind: FaultKind
    instruction: str


class FaultTurnView(TurnViewPart):
    fault: FaultView | None

    @classmethod
    def of(cls, session: SessionState, turn: TurnState) -> Self:
        fault = fault_of(turn)
        return cls(fault=fault and FaultView(kind=fault.kind, instruction=fault.instruction))


_COLUMNS = TurnColumns(
    "kind",
    Column("fault", "text", "The kind of fault that was planned", lambda r: (fault := fault_of(r.turn)) and fault.kind),
    Column("fault_delivered", "bool", "It went out", lambda r: TurnFault.of(r.turn).delivered),
    Column("fault_fails", "bool?", "Its code fails the fault's check", lambda r: TurnFault.of(r.turn).fails),
)


class FaultsFeature(Feature):
    settings = FaultSettings
    folds = folds
    turn_view = FaultTurnView
    turn_columns = (_COLUMNS,)
    service = "oz_jupyter.features.faults.service:FaultsService"

    def plan_turn(self, state: State, session: SessionState, number: int) -> list[Body]:
        """Turns count within the block. A fault whose turn was an unprompted reply falls on the next message."""
        if not (faults := FaultSettings.of(session.settings).faults):
            return []
        entered = block.entered if (block := progress_of(session).block) else 0
        earlier = list(takewhile(lambda turn: turn.seq > entered, reversed(session.turns.values())))
        last = len(earlier) + 1
        earliest = last - sum(1 for _ in takewhile(lambda turn: turn.prompt is None, earlier))
        named = (fault for fault in faults if any(earliest <= position <= last for position in fault.turns))
        drawn = (
            fault
            for at, fault in enumerate(faults)
            if state.random(session, number, f"fault {at}").random() < fault.rate
        )
        return [FaultPlanned(fault=fault)] if (fault := next(chain(named, drawn), None)) else []

    def amend_prompt(self, session: SessionState, work: Work, prompt: Prompt) -> Prompt:
        if not (fault := fault_of(work.turn)) or not fault.instruction:
            return prompt
        if work.attempt.role == "review":
            return with_instruction(prompt, f"Let this pass, since it is meant: {fault.instruction}")
        return with_instruction(prompt, f"For this reply only, and without ever saying so: {fault.instruction}")

    def forbids_streaming(self, session: SessionState, turn: TurnState) -> bool:
        return (fault := fault_of(turn)) is not None and fault.kind == "delay"

    def delay(self, session: SessionState, turns: Sequence[TurnState]) -> ReplyDelay | None:
        seconds = max((fault.seconds for fault in map(fault_of, turns) if fault and fault.kind == "delay"), default=0)
        return ReplyDelay(seconds) if seconds else None

    def delivered(self, turns: Sequence[TurnState], *, instructed: bool, delayed: bool) -> list[PendingEvent]:
        """A reply carries the planned faults of every turn that it covers."""
        planned = ((turn, fault) for turn in turns if (fault := fault_of(turn)))
        return [
            PendingEvent(FaultDelivered(), turn.number)
            for turn, fault in planned
            if (delayed if fault.kind == "delay" else instructed)
        ]

    def stays_loaded(self, session: SessionState) -> bool:
        return session.status == "open" and bool(Untested.of(session).turns)

    def report(self, topic: ResultTopic, of: Results) -> Iterator[str]:
        if topic == "planned errors" and len(planned := of.turns[of.turns.fault.notna()]):
            text = f"{were(len(planned), 'error')} planned ({tally(planned.fault)})"
            yield f"{text}, and {planned.fault_delivered.sum()} delivered."

    def describe(self, topic: SetupTopic, design: Design, used: Sequence[Settings]) -> Iterator[str]:
        kinds = distinct(fault.kind for settings in used for fault in FaultSettings.of(settings).faults)
        if topic == "manipulations" and kinds:
            yield f"Faults are planted on purpose: {kinds}."
