"""Notices departures from the design: a live change, a person's reply at `auto`, and a file that has changed."""

from collections.abc import Mapping
from functools import partial

from oz_jupyter.core.commands import Approve, Configure, Reply, SessionCommand, Switch
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.events.sessions import SessionConfigured
from oz_jupyter.core.events.turns import TurnAnswered
from oz_jupyter.core.rules.levels import assigned_level, first_backend
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.settings.design import Design
from oz_jupyter.core.settings.settings import KeyTrait
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.features.procedure.events import Deviated, FilesRead
from oz_jupyter.features.procedure.state import progress_of


def deviations_in(
    session: SessionState, seat: Seat, command: SessionCommand, events: list[PendingEvent]
) -> list[PendingEvent]:
    """Return the deviations that a command's events amount to."""
    if isinstance(command, Switch | Configure):
        bodies = (event.body for event in events if isinstance(event.body, SessionConfigured))
        return [deviation for body in bodies for deviation in _override(session, seat, body)]
    if isinstance(command, Reply):
        return _takeover(session, seat, next(event.turn for event in reversed(events) if event.turn))
    edited = any(isinstance(event.body, TurnAnswered) and event.body.decision == "edited" for event in events)
    return _takeover(session, seat, command.turn) if edited and isinstance(command, Approve) else []


def _override(session: SessionState, seat: Seat, configured: SessionConfigured) -> list[PendingEvent]:
    """A live change counts if it is to a setting that the conditions vary."""
    progress, keys = progress_of(session), set(configured.tweaked)
    if "backend" in set(configured.live) - set(session.control.live):
        keys |= configured.settings.in_use(KeyTrait.REPLACES_BACKEND)
    if not progress.step or not (varied := tuple(sorted(keys & progress.varied))):
        return []
    noted = Deviated(action="override", step=progress.step.label, operator=seat.who, keys=varied)
    return [PendingEvent(noted, actor="operator")]


def _takeover(session: SessionState, seat: Seat, number: int) -> list[PendingEvent]:
    """A person's words count if the design has that turn answered automatically."""
    step, turn = progress_of(session).step, session.turns.get(number)
    backend = first_backend(session, turn.kind) if turn else session.settings.backend
    if not step or assigned_level(session, turn.route if turn else None) != "auto" or backend.kind == "human":
        return []
    return [PendingEvent(Deviated(action="takeover", step=step.label, operator=seat.who), number, "operator")]


def changed_files(session: SessionState | None, design: Design, versions: Mapping[str, str]) -> list[PendingEvent]:
    """Return the events for files that have just been read. `session` is None if it is just starting on `design`."""
    known = design.files | (progress_of(session).files if session else {})
    new = {name: version for name, version in versions.items() if known.get(name) != version}
    events = [PendingEvent(FilesRead(versions=new))] if new else []
    if session is None:
        return events
    # A file that only the session's cell names is in no hash, so it may change freely until the session begins.
    begun, step = session.turns or progress_of(session).touched, progress_of(session).step
    changed = (name for name in new if name in design.files or (begun and name in known))
    noted = partial(Deviated, action="changed file", step=step.label if step else "chat", operator="owner")
    return events + [PendingEvent(noted(reason=name)) for name in changed]
