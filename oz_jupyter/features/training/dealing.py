"""How a run's sessions are made."""

from itertools import pairwise

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.events.sessions import SessionConfigured, SessionStarted
from oz_jupyter.core.parts import text_of
from oz_jupyter.core.settings.backend import HUMAN, Backend, RawConfig
from oz_jupyter.core.settings.design import Design
from oz_jupyter.core.settings.permissions import LONGEST_WAIT_S, Permissions
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.version import VERSION
from oz_jupyter.features.training.events import DRILL, RunJoined
from oz_jupyter.features.training.scenario import Line, Scenario
from oz_jupyter.features.training.state import Training, asked_turns

ROUND_S = 120.0
PATIENCE = 3
"""A message is given up after this many times the limit."""
_MOST_TURNS = 20
_LONGEST_PAUSE_S = 30.0


def opening(session: str, terms: RunJoined, settings: Settings) -> list[PendingEvent]:
    """Return the events that start one session of a run."""
    started = SessionStarted(participant=session, sitting=1, purpose="practice", oz_version=VERSION, bare=True)
    return [PendingEvent(body, actor="owner") for body in (started, SessionConfigured(settings=settings), terms)]


def next_run(state: State, names: list[str]) -> tuple[int, list[str]]:
    """Return the next run's number, and an id for each of its sessions."""
    number = max(Training.of(state).runs, default=0) + 1
    while any(f"{name}-{number}" in state.sessions for name in names):
        number += 1
    return number, [f"{name}-{number}" for name in names]


def drill_settings(design: Design, scenario: Scenario, tokens: int | None) -> Settings:
    """Return a drill's settings. They have no leak check, since that is the trainee's job here."""
    values = {
        "backend": Backend(name="agent", kind=DRILL) if scenario.drafted else HUMAN,
        "level": "review" if scenario.drafted else "manual",
        "guidelines": scenario.rules,
        "permissions": Permissions(wait_s=min(scenario.seconds * PATIENCE, LONGEST_WAIT_S)),
        "deadline_s": 3600.0,
        "leak_check": None,
        "token_budget": tokens if scenario.persona else None,
    }
    return design.settings_type.model_validate(values)


def room_settings(design: Design, written: RawConfig) -> RawConfig:
    """Return a room's settings: the study's own assistant, at `manual` unless the round says otherwise."""
    merged = {**design.assistant, "level": "manual", **written}
    unbacked = merged.get("backend", "human") == "human" and not merged.get("stages")
    return merged | ({"backend": "rehearsal"} if unbacked and merged["level"] != "manual" else {})


def scenario_of(session: SessionState) -> Scenario:
    """Return a drill of a session's messages at their own pace, with the real replies for reference."""
    turns = [turn for turn in asked_turns(session) if text_of(turn.prompt or ()).strip()][:_MOST_TURNS]
    if not turns:
        raise OzError(f"Session {session.id!r} has no message to make a drill of.")
    gaps = [
        min(max((after.asked_at - before.reply.answered_at).total_seconds(), 0), _LONGEST_PAUSE_S)
        if before.reply.answered_at and after.asked_at
        else None
        for before, after in pairwise(turns)
    ]
    lines = [
        Line(say=text_of(turn.prompt or ()), after_s=gap, reference=text_of(turn.reply.shown))
        for turn, gap in zip(turns, [3.0, *gaps], strict=True)
    ]
    return Scenario(
        name=session.id,
        title="A recorded participant",
        brief="These messages are recorded, so they will not follow from your replies. Answer each as well as you can.",
        credit=f"Imported as {session.start.imported}." if session.start.imported else "From this study's log.",
        turns=tuple(lines),
    )
