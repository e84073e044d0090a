"""What a participant's commands come to."""

from itertools import chain

from oz_jupyter.core.commands import MAX_UNANSWERED, Note, Send, Stop
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import Actor, PendingEvent
from oz_jupyter.core.events.sessions import UserLogged
from oz_jupyter.core.events.turns import OTHER, TurnAsked, TurnStopped
from oz_jupyter.core.feature import Feature
from oz_jupyter.core.feature_list import features_of, first
from oz_jupyter.core.parts import ErrorsPart, PageStatePart, parts_of
from oz_jupyter.core.phrase import Phrase
from oz_jupyter.core.rules.levels import assigned_level, first_backend, route_for
from oz_jupyter.core.rules.refusals import refuse_empty, session_ended
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.settings.context import outputs_of, within_context
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.tables import Commands

commands = Commands()


@commands.on(Send)
def _send(state: State, session: SessionState, seat: Seat, command: Send) -> list[PendingEvent]:
    check_page(session, command)
    if session.status != "open":
        raise OzError(Phrase("This conversation has ended, so the message was not sent.", "message_after_end"))
    if seat.role == "participant" and len(session.open_turns) >= MAX_UNANSWERED:
        raise OzError(
            Phrase("Too many messages are waiting for an answer. Wait for one, or press Stop.", "too_many_waiting")
        )
    settings, parts, number = session.settings, parts_of(command.text, command.data), session.last_turn + 1
    shared = within_context(command.context, settings.context)
    parts += tuple(part for part in command.attachments if part.cell is None)
    parts += (command.speech.as_part(),) if command.speech else ()
    refuse_empty(parts)
    parts += outputs_of(shared, command.attachments)
    parts += (ErrorsPart(errors=command.errors),) if command.errors else ()
    parts += (PageStatePart(state=command.state),) if command.state is not None and settings.context != "chat" else ()
    kind = first(features_of(session).ask(Feature.classify, session, command.text))
    route = route_for(state, session, kind) if kind else None
    asked = TurnAsked(
        parts=(*parts, shared) if shared else parts,
        level=assigned_level(session, route),
        backend=first_backend(session, kind or OTHER).name,
        task=settings.task,
    )
    # Whatever the assistant was about to say unasked is overtaken.
    overtaken = [PendingEvent(TurnStopped(), turn.number) for turn in session.waiting if not turn.visible]
    plan = [*chain(*features_of(session).ask(Feature.plan_turn, state, session, number))]
    planned = [PendingEvent(body, number) for body in (route, *plan) if body]
    return [*overtaken, PendingEvent(asked, number, "participant"), *planned]


def check_page(session: SessionState, command: Send) -> None:
    """Refuse a message that was written for a step which has ended."""
    if command.page not in (None, session.phase.entry):
        raise OzError(Phrase("That part has ended, so the message was not sent.", "part_ended"))


@commands.on(Stop)
def _stop(state: State, session: SessionState, seat: Seat, command: Stop) -> list[PendingEvent]:
    actor: Actor = "participant" if seat.role == "participant" else "operator"
    turns = [turn for turn in session.open_turns.values() if command.turn in (None, turn.number)]
    return [PendingEvent(TurnStopped(), turn.number, actor) for turn in turns if turn.visible or actor == "operator"]


@commands.on(Note)
def _note(state: State, session: SessionState, seat: Seat, command: Note) -> list[PendingEvent]:
    own = seat.role == "participant"
    if own and not (session.status == "open" and session.phase.working):
        return []
    if session.status == "withdrawn":
        raise session_ended(session)
    return [PendingEvent(UserLogged(name=command.kind, data=command.data), actor="participant" if own else "owner")]
