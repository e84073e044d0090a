"""Plans each turn's fault, asks the backend for it, and logs whether it went out."""

from collections.abc import Iterator, Sequence
from itertools import chain, takewhile
from typing import Self

from oz_jupyter.core.columns import Column, TurnColumns
from oz_jupyter.core.events.base import Body, PendingEvent
from oz_jupyter.core.feature import Feature, ReplyDelay, TurnViewPart
from oz_jupyter.core.prompt import Prompt, with_instruction
from oz_jupyter.core.record import Record
from oz_jupyter.core.report import Results, ResultTopic, SetupTopic, distinct, tally, were
from oz_jupyter.core.settings.design import Design
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.core.state.agents import Work
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.features.faults import events
from oz_jupyter.features.faults.events import FaultDelivered, FaultPlanned
from oz_jupyter.features.faults.settings import FaultKind, FaultSettings
from oz_jupyter.features.faults.state import TurnFault, Untested, fault_of, folds
from oz_jupyter.features.procedure.state import progress_of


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
    events = events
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
