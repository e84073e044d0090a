"""Refusals that several commands share."""

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.feature import Feature
from oz_jupyter.core.feature_list import features_of, first
from oz_jupyter.core.parts import Parts, extras_of, text_of
from oz_jupyter.core.phrase import Phrase
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.state.turn import TurnState


def session_ended(session: SessionState) -> OzError:
    """Return the error for a command that has come too late."""
    return OzError(
        f"Session {session.id!r} has ended. To go on, start another with sitting={session.start.sitting + 1}."
    )


def refuse_empty(parts: Parts) -> None:
    """Refuse a message or reply that has nothing in it."""
    if not text_of(parts).strip() and not extras_of(parts):
        raise OzError(Phrase("The message is empty. Type something first.", "message_empty"))


def open_turn(session: SessionState, number: int, seat: Seat | None) -> TurnState:
    """Return a turn that still waits for its reply, if `seat` may act on it."""
    turn = session.turns.get(number)
    if turn is None:
        raise OzError(f"Session {session.id!r} has no turn {number}.")
    if turn.status == "open" and turn.reply.with_product:
        raise OzError(f"Turn {number} waits for the results of its tool calls, so nothing was sent.")
    if turn not in session.waiting:
        raise OzError(f"Turn {number} is already {turn.status.replace('open', 'answered')}, so nothing was sent.")
    if seat:
        for feature in features_of(session).having(Feature.check_turn):
            feature.check_turn(turn, seat)
    return turn


def forbids_own_words(session: SessionState) -> str | None:
    """Return why the operator may send only prepared text."""
    return first(features_of(session).ask(Feature.forbids_own_words, session))


def check_own_parts(session: SessionState, parts: Parts) -> None:
    """Refuse an operator's plan, cards or change if they were not prepared, and had to be."""
    for part in parts if (reason := forbids_own_words(session)) else ():
        if not any(features_of(session).ask(Feature.has_prepared, session, part)):
            raise OzError(reason)


def check_words(state: State, session: SessionState, text: str, *, picked: bool = False) -> bool:
    """Return whether an operator's text was prepared. Refuse it if it was not, and had to be."""
    prepared = any(features_of(session).ask(Feature.is_prepared, state, session, text, picked=picked))
    if text.strip() and not prepared and (reason := forbids_own_words(session)):
        raise OzError(reason)
    return prepared
