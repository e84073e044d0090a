"""Asks the features whether, and in what form, words may go out."""

from oz_jupyter.core.feature import Feature
from oz_jupyter.core.feature_list import features_of, first
from oz_jupyter.core.parts import Parts
from oz_jupyter.core.rules.levels import level_of
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.turn import TurnState


def rewritten(session: SessionState, text: str) -> str:
    """Return a backend's text as it may be shown."""
    for feature in features_of(session).having(Feature.rewrite):
        text = feature.rewrite(session, text)
    return text


def objection(session: SessionState, parts: Parts, model: str | None = None) -> str | None:
    """Return why these parts may go out only on a person's word. `model` is the id that the provider gave."""
    return first(features_of(session).ask(Feature.objection, session, parts, model))


def owes_pipeline(session: SessionState, turn: TurnState) -> bool:
    """Return whether a turn has yet to enter a pipeline that it must pass."""
    return any(features_of(session).ask(Feature.owes_pipeline, session, turn))


def may_stream(session: SessionState, turn: TurnState) -> bool:
    """Return whether a backend's words go out as they come."""
    if turn.pipeline or turn.review.halted or turn not in session.waiting or level_of(session, turn) != "auto":
        return False
    return not must_be_whole(session, turn)


def must_be_whole(session: SessionState, turn: TurnState) -> bool:
    """Return whether a turn's reply must be finished before any of it is shown, whatever the level."""
    return any(features_of(session).ask(Feature.forbids_streaming, session, turn))
