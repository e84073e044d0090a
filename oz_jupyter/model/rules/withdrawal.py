"""Withdrawal, which is of a person and so covers every sitting of theirs."""

from oz_jupyter.model.design.destinations import out_of_reach
from oz_jupyter.model.events import Actor, Fact, SessionEnded, SessionErased
from oz_jupyter.model.events.course import CopiesListed
from oz_jupyter.model.state.session import SessionState
from oz_jupyter.model.state.study import State


def sittings(state: State, session: SessionState) -> list[SessionState]:
    """Return every session of this session's participant."""
    return [each for each in state.sessions.values() if each.participant == session.participant]


def withdraw(state: State, session: SessionState, actor: Actor) -> list[Fact]:
    """Return the events that withdraw one sitting. The engine goes on to the others, and then erases them all."""
    if session.status == "withdrawn":
        return []
    own = sittings(state, session)
    copies = (
        copy for each in own for copy in (each.course.copies if each.status == "withdrawn" else out_of_reach(each))
    )
    folders = (
        each.task_folder(block) for each in own for block in each.course.blocks if block.started_at and block.task
    )
    unhashed = None if session.course.recruiter_hash else session.course.recruiter_id
    listed = CopiesListed(
        copies=tuple(dict.fromkeys(copies)),
        task_folders=tuple(folders),
        recruiter_hash=unhashed and state.recruiter_hash(unhashed),
    )
    return [Fact(listed), Fact(SessionEnded(status="withdrawn"), actor=actor)]


def erased(session: SessionState) -> list[Fact]:
    """Return the event which says that a sitting's content is gone, unless it is logged already."""
    return [] if session.erased else [Fact(SessionErased())]
