"""Starts a session, changes its settings, and ends it."""

from collections.abc import Iterable
from itertools import chain

from oz_jupyter.core.commands import Configure, Declare, End, Reset, Switch
from oz_jupyter.core.errors import OzError, unknown
from oz_jupyter.core.events.base import Actor, PendingEvent
from oz_jupyter.core.events.sessions import DesignRenewed, SessionConfigured, SessionEnded, SessionReset, SessionStarted
from oz_jupyter.core.feature import Feature
from oz_jupyter.core.feature_list import features_of
from oz_jupyter.core.hints import did_you_mean
from oz_jupyter.core.rules import delivery
from oz_jupyter.core.seats import UNTRUSTED, Seat
from oz_jupyter.core.settings.backend import IN_TMUX, Backend, RawConfig
from oz_jupyter.core.settings.design import Design, change_settings, opening_settings
from oz_jupyter.core.settings.permissions import opens_computer
from oz_jupyter.core.settings.settings import KeyTrait, Settings
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.tables import Commands
from oz_jupyter.core.version import VERSION

commands = Commands()
_OUTRANKING = ("level", "backend")
"""Set by hand, these outrank whatever routes turns."""

_BARE = {
    kind: Backend.model_construct(name=kind, kind=kind)
    for kind in ("human", "rehearsal", "pi", "claude", "codex", "local")
}


def declare(state: State, session: SessionState | None, command: Declare) -> list[PendingEvent]:
    """Return what `study.session(...)` comes to: a new session, or the changes to one."""
    return _declare_again(state, session, command) if session else _start(state, command)


def _start(state: State, command: Declare) -> list[PendingEvent]:
    participant, design, purpose = command.participant, state.design, command.purpose or "study"
    if not participant or participant != participant.strip() or not participant.isprintable():
        raise OzError(
            f"{participant!r} cannot be a participant id. Use one line with no space at its ends, like 'P01'."
        )
    if (known := state.participants().of(participant)) != participant:
        raise OzError(f"This study writes the id {participant!r} as {known!r}. Use that spelling, or another id.")
    if design.invited is not None and purpose == "study" and participant not in design.invited:
        near = did_you_mean(participant, design.invited)
        raise OzError(
            f"{participant!r} is not on the study's list of participants.{near} "
            'Add them to it, or start a session with purpose="pilot".'
        )
    started = SessionStarted(
        participant=participant, sitting=command.sitting, purpose=purpose, oz_version=VERSION, design=design.version
    )
    configured = SessionConfigured(settings=_opening(state, command.settings), declared=command.settings)
    more = [*chain(*features_of(state).ask(Feature.on_start, state, command))]
    return [PendingEvent(started, actor="owner"), PendingEvent(configured, actor="owner"), *more]


def _declare_again(state: State, session: SessionState, command: Declare) -> list[PendingEvent]:
    if session.control.managed:
        return []
    if (session.participant, session.start.sitting) != (command.participant, command.sitting):
        raise OzError(f"{session.id!r} already names a session of {session.participant!r}. Use another participant id.")
    if command.purpose not in (None, session.purpose):
        raise OzError(
            f"Session {session.id!r} was started with purpose={session.purpose!r}, which cannot change. "
            "Use another participant id or sitting."
        )
    if renewed := renew(state, session, command.settings):
        return renewed
    last = session.control.declared
    changed = {key: value for key, value in command.settings.items() if key not in last or last[key] != value}
    settings = _changed(state, session.settings, _not_fixed(session, changed))
    if not changed or session.status != "open":
        return []
    later_settings(state, session.phase.design, last | changed)
    rerouted = changed.keys() & settings.keys_with(KeyTrait.ROUTES)
    live = tuple(key for key in session.control.live if key not in changed and not rerouted)
    if (
        "backend" in _not_fixed(session, changed)
        and settings.in_use(KeyTrait.REPLACES_BACKEND) - command.settings.keys()
    ):
        live = (*live, "backend")
    return [PendingEvent(SessionConfigured(settings=settings, declared=changed, live=live), actor="owner")]


def renewable(session: SessionState) -> bool:
    """Return whether nothing has happened in a session yet."""
    return session.status == "open" and not (session.turns or session.phase.touched or session.control.managed)


def renew(state: State, session: SessionState, written: RawConfig) -> list[PendingEvent]:
    """Start an unused session afresh on the study file as it is now, since links are made ahead of time."""
    before, design = session.phase.design, state.design
    if not renewable(session) or before.version == design.version or not (before.has_steps or design.has_steps):
        return []
    settings = _opening(state, {**session.control.declared, **written})
    configured = SessionConfigured(settings=settings, declared=dict(written))
    return [PendingEvent(DesignRenewed(design=design.version)), PendingEvent(configured)]


def later_settings(state: State, design: Design, declared: RawConfig) -> list[Settings]:
    """Return the settings that a session may be given later. Raises for a mistake in any of them."""
    found = [*chain(*features_of(state).ask(Feature.later_settings, state, design, declared))]
    return [_checked(state, settings) for settings in found]


def overridden(state: State, session: SessionState, written: RawConfig) -> dict[str, object]:
    """Return the session's live value of each of these settings that it does not follow."""
    settings, written = session.settings, _not_fixed(session, written)
    live, asked = dict(settings), dict(change_settings(settings, state.design, written))
    shown = live | {slot: backend.label for slot, backend in settings.slots.items()}
    shown["permissions"] = settings.permissions.model_dump(mode="json", exclude_defaults=True)
    return {key: shown[key] for key in written if live[key] != asked[key] and key not in session.phase.adjusted_keys}


def backend_choices(state: State, session: SessionState, seat: Seat) -> dict[str, Backend]:
    """Return the backends that a seat may switch to. Only an owner brings in a harness that the study has not named."""
    if seat.run:
        return {session.settings.backend.label: session.settings.backend}
    kinds = ["human", "rehearsal", *(["pi", "claude", "codex", "local"] if seat.role == "owner" else [])]
    bare = {kind: _BARE[kind] for kind in kinds if kind not in state.design.backends}
    named = (*session.control.backends.values(), *state.design.backends.values())
    return bare | {backend.label: backend for backend in named}


@commands.on(Switch)
def _switch(state: State, session: SessionState, seat: Seat, command: Switch) -> list[PendingEvent]:
    offered, settings, control = backend_choices(state, session, seat), session.settings, session.control
    if command.backend is not None and command.backend not in offered:
        raise unknown("backend", command.backend, offered)
    backend = settings.backend if command.backend is None else offered[command.backend]
    bare = backend.kind in IN_TMUX and not backend.runs_in.isolated and backend != settings.backend
    # The permissions may have been written for an agent that was isolated.
    carried = opens_computer(settings.permissions) and any(past.runs_in.isolated for past in control.backends.values())
    if bare and carried and not seat.may_run_code(settings.permissions, isolated=False):
        raise OzError(UNTRUSTED)
    level = command.level or (settings.level if command.backend else control.declared_level)
    chosen = [key for key in _OUTRANKING if getattr(command, key)]
    live = (*control.live, *chosen) if chosen else ()
    return _live_change(session, settings.replaced(backend=backend, level=level), live, "operator")


@commands.on(Configure)
def _configure(state: State, session: SessionState, seat: Seat, command: Configure) -> list[PendingEvent]:
    settings, keys = _changed(state, session.settings, command.settings), command.settings.keys()
    rerouted = keys & settings.keys_with(KeyTrait.ROUTES)
    return _live_change(
        session, settings, () if rerouted else (*session.control.live, *(keys & set(_OUTRANKING))), "owner"
    )


@commands.on(Reset)
def _reset(state: State, session: SessionState, seat: Seat, command: Reset) -> list[PendingEvent]:
    return [PendingEvent(SessionReset(), actor="owner")]


@commands.on(End)
def _end(state: State, session: SessionState, seat: Seat, command: End) -> list[PendingEvent]:
    return [*delivery.flush(session), PendingEvent(SessionEnded(status=command.status), actor="owner")]


def _live_change(session: SessionState, settings: Settings, live: Iterable[str], actor: Actor) -> list[PendingEvent]:
    keys = sorted(key for key, value in settings if value != getattr(session.settings, key))
    configured = SessionConfigured(settings=settings, live=tuple(sorted(set(live))), tweaked=tuple(keys))
    if not keys and (configured.live == session.control.live or not settings.in_use(KeyTrait.ROUTES)):
        return []
    return [PendingEvent(configured, actor=actor)]


def _opening(state: State, written: RawConfig) -> Settings:
    settings = _checked(state, opening_settings(state.design, written))
    later_settings(state, state.design, written)
    return settings


def _changed(state: State, settings: Settings, written: RawConfig) -> Settings:
    return _checked(state, change_settings(settings, state.design, written))


def _checked(state: State, settings: Settings) -> Settings:
    for feature in features_of(state).having(Feature.check_settings):
        feature.check_settings(state, settings)
    return settings


def _not_fixed(session: SessionState, written: RawConfig) -> RawConfig:
    """Leave out what the design fixes, which outranks the notebook's cell."""
    fixed, drafters = session.phase.keys, {"backend", *session.settings.keys_with(KeyTrait.REPLACES_BACKEND)}
    outranked = fixed | (drafters if fixed & drafters else set())
    return {key: value for key, value in written.items() if key not in outranked}
