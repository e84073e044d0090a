"""What a block is given: a row of the plan, and its settings."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import count

from oz_jupyter.model.design.counterbalance import Row, plan_row
from oz_jupyter.model.design.design import Design
from oz_jupyter.model.errors import OzError
from oz_jupyter.model.rules import planning
from oz_jupyter.model.settings.assistant import Settings, opening_settings, safe, settings_by_arm
from oz_jupyter.model.settings.backend import Written
from oz_jupyter.model.settings.interface import Editor
from oz_jupyter.model.state.session import SessionState
from oz_jupyter.model.state.study import State

_RETURN_MINUTES = 15


def holds_place(session: SessionState, now: datetime) -> bool:
    """Return whether a session counts against `cap` and keeps its row of the plan.

    A dropout, a withdrawal and an exclusion each make room for somebody else. So does somebody from the open link who
    has gone without a word, though their link still works.
    """
    course = session.course
    if session.status not in ("open", "completed") or course.excluded or session.imported:
        return False
    if session.status == "completed" or not course.visit or course.present or (session.turns and not course.steps):
        return True
    gave_up = course.left_at and course.step and course.step.kind == "wait"
    minutes = course.design.procedure.abandon_minutes or _RETURN_MINUTES
    return not gave_up and now - (course.left_at or session.started_at) < timedelta(minutes=minutes)


def free_row(state: State, session: SessionState) -> Row:
    """Return the lowest row that no session holds. Pilots and bots have their own, and a second sitting the first's."""
    now = session.course.entered_at or session.started_at
    peers = [(each, each.course.row.number) for each in state.sessions.values() if each.course.row]
    peers = [(each, row) for each, row in peers if each.purpose == session.purpose]
    taken = {row for each, row in peers if each.participant != session.participant and holds_place(each, now)}
    own = [row for each, row in reversed(peers) if each.participant == session.participant]
    return plan_row(session.course.design, own[0] if own else next(row for row in count(1) if row not in taken))


def settings_of_arms(state: State, design: Design, declared: Written) -> list[Settings]:
    """Raises for a mistake in any block's that a session may get."""
    found = list(settings_by_arm(_with_backends(state, design), declared).values()) if design.conditions else []
    for settings in found:
        planning.check_manual_waits(state, settings.pacing)
    return found


def next_block(state: State, session: SessionState) -> SessionState | None:
    """A copy as it would be in the block that follows this page, to start its agents by. Nothing is promised.

    Another participant may take the row first. What another file of tools offers is known only once it has been run.
    """
    course = session.course
    at = course.index if course.heading is None else course.heading
    numbers = [step.block for step in course.steps[at : at + 2] if step.kind == "block" and step.block is not None]
    if course.chatting or session.status != "open" or not course.admitted or not numbers:
        return None
    course = replace(course, row=course.row or free_row(state, session))
    ahead = replace(session, course=course, chat=session.chat + bool(course.blocks), live=())
    ahead.settings, course.block = block_settings(state, ahead, numbers[0]), course.new_block(numbers[0], 0)
    return ahead if ahead.settings.tools == session.settings.tools else None


def block_settings(state: State, session: SessionState, number: int) -> Settings:
    """Never raises: a participant is waiting."""
    design, layers = session.course.design, session.course.layers(number)
    _, task = session.course.assignment(number)
    try:
        settings = opening_settings(_with_backends(state, design), session.declared, *layers)
    except OzError:  # The cell named a backend that the study file has lost since.
        settings = opening_settings(design, *layers)
    kept = session.course.tweaks - {key for layer in layers for key in layer}
    with suppress(OzError):
        settings = safe(settings.model_copy(update={key: getattr(session.settings, key) for key in kept}))
    if task is None:
        return settings
    editor, unsaid = (
        settings.editor,
        all("editor" not in each for each in (design.assistant, session.declared, *layers)),
    )
    if task.notebook and (editor or unsaid):
        # Not the backend's place, or the Run button would come and go with the condition.
        place = design.procedure.tests_run_in
        editor = editor or Editor(memory_mb=4096)
        editor = editor.model_copy(update={"runs_in": editor.runs_in or (place if place.isolated else None)})
    return settings.model_copy(update={"task": task.name, "editor": editor})


def _with_backends(state: State, design: Design) -> Design:
    return design.model_copy(update={"backends": state.design.backends | design.backends})
