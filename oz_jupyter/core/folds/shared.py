"""Changes to a session that several folds make."""

from oz_jupyter.core.events.base import Event
from oz_jupyter.core.parts import Parts
from oz_jupyter.core.settings.settings import AgentSlot
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.turn import TurnState, TurnStatus


def touch_cursor(session: SessionState, turn: TurnState) -> int:
    """Note that the participant can see a change in a turn, and return its position."""
    session.cursor.position += 1
    session.cursor.turns.touch(turn.number, session.cursor.position)
    return session.cursor.position


def show(session: SessionState, turn: TurnState, parts: Parts) -> None:
    """Make these parts the reply that the participant has."""
    turn.reply.shown = parts
    place = touch_cursor(session, turn)
    turn.on_screen.reply_place = turn.on_screen.reply_place or place
    session.cursor.replies[turn.on_screen.reply_place] = turn.number


def close_turn(session: SessionState, turn: TurnState, status: TurnStatus) -> None:
    """Give an open turn its final status."""
    for number in turn.reply.outgoing.decided.covers if turn.reply.outgoing else ():
        session.turns[number].reply.covered = False
    for other in session.open_turns.values() if turn.reply.covered else ():
        if other.reply.outgoing:
            other.reply.outgoing.uncovered.add(turn.number)
    turn.status, turn.reply.outgoing = status, None
    del session.open_turns[turn.number]
    if turn.visible:
        touch_cursor(session, turn)


def leave_unanswered(session: SessionState, event: Event) -> None:
    """Close every open turn as unanswered."""
    for turn in list(session.open_turns.values()):
        close_turn(session, turn, "unanswered")
        session.changes.turns.touch(turn.number, event.seq)


def touch_page(session: SessionState, event: Event) -> None:
    """Note that the page around the chat has changed, and so the profile: what is recorded depends on the step."""
    session.cursor.page_at = session.cursor.profile_at = session.cursor.advance()
    session.changes.toolkit = event.seq


def touch_open_turns(session: SessionState, event: Event) -> None:
    """Note that every open turn may look different to the operator."""
    for number in session.open_turns:
        session.changes.turns.touch(number, event.seq)


def restart_vetoes(session: SessionState, event: Event) -> None:
    """Give the operator the whole of `veto_s` again."""
    session.control.moved_at = event.time
    touch_open_turns(session, event)


def note_version(session: SessionState, slot: AgentSlot) -> None:
    """Record an agent's program. One that was started ahead of its chat counts only once it turns out to be used."""
    agent, backend = session.pool.agents[slot], session.settings.at(slot)
    if agent.version and session.phase.chatting and agent.backend == backend.name:
        named = backend.kind in agent.version.lower()
        session.pool.versions[agent.version if named else f"{backend.kind} {agent.version}"] = None
