"""Where every command comes in: to the events that it causes, or to the reason that it is refused."""

from itertools import chain

from oz_jupyter.core.commands import Declare, SessionCommand
from oz_jupyter.core.errors import OzError, unknown
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.feature import Feature
from oz_jupyter.core.feature_list import features_of, first
from oz_jupyter.core.rules import (
    operator_commands,
    participant_commands,
    permission_requests,
    session_setup,
    withdrawal,
)
from oz_jupyter.core.rules.refusals import session_ended
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.state.study import State
from oz_jupyter.core.tables import Commands

CORE_COMMANDS = Commands(
    *(
        module.commands
        for module in (participant_commands, operator_commands, permission_requests, session_setup, withdrawal)
    )
).rules


def decide(state: State, seat: Seat, session_id: str, command: SessionCommand | Declare) -> list[PendingEvent]:
    """Return the events for a command that `authorise` has let through. A participant may see why theirs is refused."""
    session, features = state.sessions.get(session_id), features_of(state)
    if isinstance(command, Declare):
        return session_setup.declare(state, session, command)
    if session is None:
        raise unknown("session", session_id, state.sessions)
    if command.answers_participant and session.purpose == "study" and (reason := unqualified(state, seat)):
        raise OzError(reason)
    rule = CORE_COMMANDS.get(type(command)) or features.command_rules[type(command)]
    if session.status != "open":
        if command.after_end == "refuse":
            raise session_ended(session)
        return rule(state, session, seat, command) if command.after_end == "decide" else []
    before = [*chain(*features.ask(Feature.before_command, session, seat, command))]
    events = rule(state, session, seat, command)
    after = [*chain(*features.ask(Feature.after_command, session, seat, command, events))]
    return [*before, *events, *after]


def unqualified(state: State, seat: Seat) -> str | None:
    """Return why a seat may not answer a real participant."""
    return first(features_of(state).ask(Feature.unqualified, state, seat))
