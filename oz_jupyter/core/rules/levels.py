"""Which level and which backend act on a turn just now."""

from oz_jupyter.core.events.turns import OTHER, TurnRouted
from oz_jupyter.core.feature import Feature
from oz_jupyter.core.feature_list import features_of, first
from oz_jupyter.core.settings.backend import Backend
from oz_jupyter.core.settings.levels import BY_HAND, UNREVIEWED, Level
from oz_jupyter.core.settings.settings import AgentSlot, KeyTrait
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.state.turn import TurnState


def is_fixed(session: SessionState, *keys: str) -> bool:
    """Return whether the design fixes one of these settings, so that no route may change it.

    Routes that the design itself fixes are part of it, and do apply.
    """
    fixed, settings = session.phase.keys, session.settings
    if fixed.isdisjoint(keys):
        return False
    return fixed.isdisjoint(settings.keys_with(KeyTrait.ROUTES) - settings.keys_with(KeyTrait.REPLACES_BACKEND))


def first_slot(session: SessionState, kind: str = OTHER) -> AgentSlot:
    """Return the slot whose backend is asked first about a kind of request."""
    if "backend" in session.control.live or not session.settings.uses(KeyTrait.ROUTES):
        return "backend"
    return first(features_of(session).ask(Feature.first_slot, session, kind)) or "backend"


def first_backend(session: SessionState, kind: str = OTHER) -> Backend:
    """Return the backend that is asked first about a kind of request."""
    return session.settings.at(first_slot(session, kind))


def replaces_backend(session: SessionState, kind: str = OTHER) -> bool:
    """Return whether a kind of request goes to a pipeline, and not to one backend."""
    settings = session.settings
    return settings.uses(KeyTrait.REPLACES_BACKEND) and first_slot(session, kind) in settings.pipeline_slots


def assigned_level(session: SessionState, route: TurnRouted | None) -> Level:
    """Return the level that the settings and a route give.

    A level that was set by hand outranks the route, unless the route was moved since.
    """
    level, control = session.settings.level, session.control
    if route is None or route.level is None or is_fixed(session, "level"):
        return level
    moved_since = route.moved > control.level_set and level not in BY_HAND
    return route.level if "level" not in control.live or moved_since else level


def level_of(session: SessionState, turn: TurnState | None) -> Level:
    """Return the level that acts on a turn now, or with None on whatever is no turn."""
    level, kind = assigned_level(session, turn.route if turn else None), turn.kind if turn else OTHER
    if first_backend(session, kind).kind == "human" and not replaces_backend(session, kind):
        return "manual"
    if turn and turn.review.gist is not None:
        return "review"
    return "review" if session.control.paused and level in UNREVIEWED else level


def route_for(state: State, session: SessionState, kind: str) -> TurnRouted:
    """Return the route that a kind of request takes."""
    route = TurnRouted(request=kind, level=None)
    for feature in features_of(state).having(Feature.route):
        route = feature.route(state, session, route)
    return route
