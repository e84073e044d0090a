"""How the endpoint joins the core."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from oz_jupyter.core.commands import Approve, Reply, SessionCommand
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.events.sessions import CopiesListed
from oz_jupyter.core.events.turns import TurnStopped
from oz_jupyter.core.feature import Attendance, Feature, ReplyDelay, Timer
from oz_jupyter.core.feature_list import first
from oz_jupyter.core.prompt import Prompt
from oz_jupyter.core.report import Results, ResultTopic
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.state.agents import Work
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.features.endpoint import events
from oz_jupyter.features.endpoint.frames import COLUMNS, sentences
from oz_jupyter.features.endpoint.intake import left
from oz_jupyter.features.endpoint.messages import GetEndpoint, ReadProductRequest
from oz_jupyter.features.endpoint.replies import check_reply, note_calls
from oz_jupyter.features.endpoint.state import (
    PASSED_THROUGH,
    ProductTurn,
    RequestPieces,
    folds,
    from_product,
    latest_request,
)
from oz_jupyter.features.endpoint.trust import check_trust
from oz_jupyter.features.endpoint.view import EndpointTurnView

_AFTER_RESTART_S = 60.0
"""A product waits longer and longer between its tries while the server is away."""


class EndpointFeature(Feature):
    events = events
    folds = folds
    requests = (GetEndpoint, ReadProductRequest)
    turn_view = EndpointTurnView
    turn_columns = (COLUMNS,)

    def before_command(self, session: SessionState, seat: Seat, command: SessionCommand) -> list[PendingEvent]:
        check_trust(session, seat, command)
        if isinstance(command, Reply | Approve):
            check_reply(session, command)
        return []

    def amend_prompt(self, session: SessionState, work: Work, prompt: Prompt) -> Prompt:
        attempt = work.attempt
        if from_product(work.turn) and attempt.role == "generate" and attempt.definition.kind in PASSED_THROUGH:
            return replace(prompt, request=latest_request(session, work.turn))
        return prompt

    def unreachable(self, turn: TurnState) -> bool:
        return ProductTurn.of(turn).gives_up_at is not None

    def forbids_streaming(self, session: SessionState, turn: TurnState) -> bool:
        return self.unreachable(turn)

    def delay(self, session: SessionState, turns: Sequence[TurnState]) -> ReplyDelay | None:
        return ReplyDelay() if any(map(self.unreachable, turns)) else None

    def next_step(self, state: State, session: SessionState) -> list[PendingEvent]:
        return first(note_calls(session, turn) for turn in session.open_turns.values()) or []

    def timers(self, session: SessionState, attendance: Attendance) -> Iterator[Timer]:
        for turn in session.open_turns.values():
            if at := ProductTurn.of(turn).gives_up_at:
                yield Timer(at, partial(list, [PendingEvent(TurnStopped(), turn.number, "participant")]))

    def recover(self, session: SessionState) -> list[PendingEvent]:
        own = [turn.number for turn in session.open_turns.values() if from_product(turn)]
        return [event for number in own for event in left(session, number, _AFTER_RESTART_S)]

    def leftovers(self, state: State, session: SessionState) -> CopiesListed | None:
        used = RequestPieces.of(session).used
        return CopiesListed(copies=("The conversation as the participant's product stored it.",)) if used else None

    def report(self, topic: ResultTopic, of: Results) -> Iterable[str]:
        return sentences(of) if topic == "sources" else ()
