"""Decides whether a session can stay on disk when its study opens, and makes its outline."""

from typing import cast

from pydantic import JsonValue

from oz_jupyter.core.feature import Feature
from oz_jupyter.core.feature_list import features_of
from oz_jupyter.core.rules.next_step import next_step
from oz_jupyter.core.rules.recovery import recover
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.state.outline import Outline, is_managed
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.views.backstage import session_view


def make_outline(state: State, session: SessionState) -> Outline | None:
    """Return a session's outline, or None if it has work owed."""
    features = features_of(state)
    if (
        session.open_turns
        or (session.status == "open" and session.phase.timed)
        or (session.status == "withdrawn" and not session.erasure.done)
        or recover(session)
        or next_step(state, session)
        or any(feature.stays_loaded(session) for feature in features.having(Feature.stays_loaded))
    ):
        return None
    facts = (is_managed, *(fact for feature in features for fact in feature.facts))
    return Outline(
        start=session.start,
        started_at=session.started_at,
        status=session.status,
        ended_at=session.ended_at,
        facts={fact.name: cast(JsonValue, fact(session)) for fact in facts},
        view=None if is_managed(session) else session_view(state, session, Seat(role="operator")).model_dump_json(),
    )
