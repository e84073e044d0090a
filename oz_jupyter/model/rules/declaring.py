"""What `study.session(...)` comes to: a new session, or the changes to one."""

from difflib import get_close_matches

from oz_jupyter.model import commands as c
from oz_jupyter.model import events as e
from oz_jupyter.model.design.procedure import steps_of
from oz_jupyter.model.errors import OzError
from oz_jupyter.model.events import Fact
from oz_jupyter.model.events import course as k
from oz_jupyter.model.rules import allocating, planning
from oz_jupyter.model.settings.assistant import ROUTING, Settings, change, opening_settings
from oz_jupyter.model.settings.backend import Written
from oz_jupyter.model.state.session import SessionState
from oz_jupyter.model.state.study import State
from oz_jupyter.model.version import VERSION


def start(state: State, command: c.Declare) -> list[Fact]:
    participant, design, purpose = command.participant, state.design, command.purpose or "study"
    if not participant or participant != participant.strip() or not participant.isprintable():
        raise OzError(
            f"{participant!r} cannot be a participant id. Use one line with no space at its ends, like 'P01'."
        )
    if (known := state.participants().of(participant)) != participant:
        raise OzError(f"This study writes the id {participant!r} as {known!r}. Use that spelling, or another id.")
    invited = design.procedure.participants
    if invited is not None and purpose == "study" and participant not in invited:
        near = "".join(f" Did you mean {each!r}?" for each in get_close_matches(participant, invited, n=1))
        raise OzError(
            f"{participant!r} is not on the study's list of participants.{near} "
            'Add them to it, or start a session with purpose="pilot".'
        )
    started = e.SessionStarted(
        participant=participant,
        sitting=command.sitting,
        purpose=purpose,
        oz_version=VERSION,
        design=design.version,
    )
    configured = e.SessionConfigured(settings=_opening(state, command.settings), declared=command.settings)
    facts = [Fact(started, actor="owner"), Fact(configured, actor="owner")]
    if command.visit:
        # The open link showed the consent text, so that nothing was stored before they agreed to it.
        agreed = [k.ConsentAnswered(agreed=True), k.StepLeft(to=1)] if design.procedure.consent else []
        enrolled = k.Enrolled(
            visit=command.visit, recruiter_id=command.recruiter_id, recruiter_hash=command.recruiter_hash
        )
        facts += [Fact(body, actor="participant") for body in (enrolled, *agreed)]
    return facts


def declare_again(state: State, session: SessionState, command: c.Declare) -> list[Fact]:
    if session.imported or session.practice:
        return []
    if (session.participant, session.sitting) != (command.participant, command.sitting):
        raise OzError(f"{session.id!r} already names a session of {session.participant!r}. Use another participant id.")
    if command.purpose not in (None, session.purpose):
        raise OzError(
            f"Session {session.id!r} was started with purpose={session.purpose!r}, which cannot change. "
            "Use another participant id or sitting."
        )
    if renewed := renew(state, session, command.settings):
        return renewed
    last = session.declared
    changed = {key: value for key, value in command.settings.items() if key not in last or last[key] != value}
    settings = change_checked(state, session.settings, _beneath(session, changed))
    if not changed or session.status != "open":
        return []
    allocating.settings_of_arms(state, session.course.design, last | changed)
    live = tuple(key for key in session.live if key not in changed and not changed.keys() & ROUTING)
    if "backend" in _beneath(session, changed) and "stages" not in command.settings and settings.stages:
        live = (*live, "backend")
    return [Fact(e.SessionConfigured(settings=settings, declared=changed, live=live), actor="owner")]


def renewable(session: SessionState) -> bool:
    return session.status == "open" and not (session.turns or session.course.touched or session.practice)


def renew(state: State, session: SessionState, written: Written) -> list[Fact]:
    """Links are made ahead of time, so a session in which nothing has happened follows the study file as it is now."""
    course, design = session.course, state.design
    stepped = course.steps or steps_of(design.procedure)
    if not renewable(session) or not stepped or course.design.version == design.version:
        return []
    configured = e.SessionConfigured(settings=_opening(state, {**session.declared, **written}), declared=dict(written))
    return [Fact(k.DesignRenewed(design=design.version)), Fact(configured)]


def overridden(state: State, session: SessionState, written: Written) -> dict[str, object]:
    """The session's live value of each of these settings that it does not follow."""
    written = {
        key: each for key, each in _beneath(session, written).items() if key != "editor" or not session.course.block
    }
    live = dict(session.settings)
    asked = dict(change(session.settings, state.design, written))
    shown = live | {post: backend.label for post, backend in session.settings.posts.items()}
    shown["permissions"] = session.settings.permissions.model_dump(mode="json", exclude_defaults=True)
    return {key: shown[key] for key in written if live[key] != asked[key]}


def change_checked(state: State, settings: Settings, written: Written) -> Settings:
    changed = change(settings, state.design, written)
    planning.check_manual_waits(state, changed.pacing)
    return changed


def _opening(state: State, written: Written) -> Settings:
    settings = opening_settings(state.design, written)
    planning.check_manual_waits(state, settings.pacing)
    allocating.settings_of_arms(state, state.design, written)
    return settings


def _beneath(session: SessionState, written: Written) -> Written:
    """A block's condition outranks the cell."""
    keys = session.course.keys
    outranked = keys | ({"backend", "stages"} if keys & {"backend", "stages"} else set())
    return {key: value for key, value in written.items() if key not in outranked}
