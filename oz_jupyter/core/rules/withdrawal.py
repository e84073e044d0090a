"""Withdrawal, which is of a person and so covers every sitting of theirs."""

from collections.abc import Iterator

from oz_jupyter.core.commands import Withdraw
from oz_jupyter.core.events.base import Actor, PendingEvent
from oz_jupyter.core.events.sessions import CopiesListed, SessionEnded, SessionErased
from oz_jupyter.core.feature import Feature
from oz_jupyter.core.feature_list import features_of, first
from oz_jupyter.core.rules.destinations import destination, sent_to
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.tables import Commands

commands = Commands()
_ALWAYS = "Exports, backups and copies of the study's folder, and frames saved in your own notebooks."


def sittings(state: State, session: SessionState) -> list[SessionState]:
    """Return every session of this session's participant."""
    return [other for other in state.sessions.values() if other.participant == session.participant]


def withdraw(state: State, session: SessionState, actor: Actor) -> list[PendingEvent]:
    """Return the events that withdraw one sitting. The engine goes on to the others, and then erases them all."""
    if session.status == "withdrawn":
        return []
    everywhere = [found for sitting in sittings(state, session) for found in _leftovers(state, sitting)]
    listed = CopiesListed(
        copies=tuple(dict.fromkeys(copy for found in everywhere for copy in found.copies)),
        task_folders=tuple(dict.fromkeys(folder for found in everywhere for folder in found.task_folders)),
        sites=tuple(dict.fromkeys(site for found in everywhere for site in found.sites)),
        recruiter_hash=first(found.recruiter_hash for found in _leftovers(state, session)),
    )
    return [PendingEvent(listed), PendingEvent(SessionEnded(status="withdrawn"), actor=actor)]


def erased(session: SessionState) -> list[PendingEvent]:
    """Return the event which says that a sitting's content is gone, unless it is logged already."""
    return [] if session.erasure.done else [PendingEvent(SessionErased())]


@commands.on(Withdraw)
def _withdraw(state: State, session: SessionState, seat: Seat, command: Withdraw) -> list[PendingEvent]:
    return withdraw(state, session, "owner")


def _leftovers(state: State, session: SessionState) -> Iterator[CopiesListed]:
    used = (attempt.definition for turn in session.turns.values() for attempt in turn.attempts)
    yield CopiesListed(
        copies=session.erasure.copies if session.status == "withdrawn" else sent_to(map(destination, used))
    )
    yield from filter(None, features_of(state).ask(Feature.leftovers, state, session))
    yield CopiesListed(copies=(_ALWAYS,))
