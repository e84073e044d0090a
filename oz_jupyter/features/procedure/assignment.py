"""What a block is given: a row of the plan, and its settings."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import count

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.settings.backend import RawConfig
from oz_jupyter.core.settings.design import opening_settings
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.features.editor.feature import Editor, EditorSettings
from oz_jupyter.features.procedure import facts
from oz_jupyter.features.procedure.design.counterbalance import Allocation, plan_row
from oz_jupyter.features.procedure.design.study import StudyDesign, settings_by_arm, settings_with_tasks
from oz_jupyter.features.procedure.state import progress_of
from oz_jupyter.features.project.settings import ProjectSettings, RunSettings, has_project
from oz_jupyter.features.tools.feature import ToolSettings

_RETURN_MINUTES = 15
_RETURN_DAYS = 3


def holds_place(session: SessionState, now: datetime) -> bool:
    """Return whether a session counts against `cap` and keeps its row of the plan.

    A dropout, a withdrawal and an exclusion each make room for somebody else. So does somebody from the open link who
    has gone without a word, though their link still works.
    """
    if session.status not in ("open", "completed") or facts.is_excluded(session) or session.start.imported:
        return False
    if session.status == "completed" or not facts.visit(session):
        return True
    progress = progress_of(session)
    if progress.present or (session.turns and not progress.steps):
        return True
    if progress.breaks:  # They have given a whole day, and may well come back on another.
        since = max(progress.left_at or session.started_at, *(rest.opens_at for rest in progress.breaks.values()))
        return now - since < timedelta(days=progress.design.procedure.days.abandon_days or _RETURN_DAYS)
    gave_up = progress.left_at and progress.step and progress.step.kind == "wait"
    minutes = progress.design.procedure.abandon_minutes or _RETURN_MINUTES
    return not gave_up and now - (progress.left_at or session.started_at) < timedelta(minutes=minutes)


def free_row(state: State, session: SessionState) -> Allocation:
    """Return the lowest row that no session holds. Pilots and bots have their own, and a second sitting the first's."""
    progress = progress_of(session)
    now = progress.entered_at or session.started_at
    peers = [(other, row) for other in state.sessions.values() if (row := facts.plan_row(other))]
    peers = [(peer, row) for peer, row in peers if peer.purpose == session.purpose]
    taken = {row for peer, row in peers if peer.participant != session.participant and holds_place(peer, now)}
    own = [row for peer, row in reversed(peers) if peer.participant == session.participant]
    return plan_row(progress.design, own[0] if own else next(row for row in count(1) if row not in taken))


def settings_of_arms(state: State, design: StudyDesign, declared: RawConfig) -> list[Settings]:
    """Return the settings of every block that a session may get. Raises for a mistake in any."""
    design = _with_backends(state, design)
    arms = settings_by_arm(design, declared).values() if design.conditions else ()
    return [*arms, *settings_with_tasks(design, declared)]


def next_block(state: State, session: SessionState) -> SessionState | None:
    """Return a copy of the session as it would be in the block after this page, to start its agents by.

    Another participant may take the row first. What another file of tools offers is known only once it has been run.
    """
    progress = progress_of(session)
    at = progress.index if progress.heading is None else progress.heading
    numbers = [step.block for step in progress.steps[at : at + 2] if step.kind == "block" and step.block is not None]
    if progress.chatting or session.status != "open" or not progress.admitted or not numbers:
        return None
    if (rest := progress.on_break) and not rest.opened:
        return None
    progress = replace(progress, row=progress.row or free_row(state, session))
    ahead = replace(
        session, phase=progress, chat=session.chat + bool(progress.blocks), control=replace(session.control, live=())
    )
    ahead.settings, progress.block = block_settings(state, ahead, numbers[0]), progress.new_block(numbers[0], 0)
    return ahead if ToolSettings.of(ahead.settings).tools == ToolSettings.of(session.settings).tools else None


def block_settings(state: State, session: SessionState, number: int) -> Settings:
    """Return the settings for a block. Never raises, since a participant is waiting."""
    progress = progress_of(session)
    design, layers = progress.design, progress.layers(number)
    _, task = progress.assignment(number)
    layers += [task.settings] if task else []
    try:
        settings = opening_settings(_with_backends(state, design), session.control.declared, *layers)
    except OzError:  # The cell named a backend that the study file has lost since.
        settings = opening_settings(design, *layers)
    kept = progress.tweaks - {key for layer in layers for key in layer}
    with suppress(OzError):
        settings = settings.replaced(**{key: getattr(session.settings, key) for key in kept})
    if task is None:
        return settings
    editor, unsaid = (
        EditorSettings.of(settings).editor,
        all("editor" not in written for written in (design.assistant, session.control.declared, *layers)),
    )
    if task.notebook and (editor or unsaid) and not has_project(settings):
        # Not the backend's place, or the Run button would come and go with the condition.
        place = design.procedure.tests_run_in
        editor = editor or Editor(memory_mb=4096)
        editor = editor.model_copy(update={"runs_in": editor.runs_in or (place if place.isolated else None)})
    run = ProjectSettings.of(settings).run
    runs_code = has_project(settings) or settings.notebook_context != "chat"
    if runs_code and run.runs_in == RunSettings().runs_in and design.procedure.tests_run_in.isolated:
        settings = settings.model_copy(
            update={"run": run.model_copy(update={"runs_in": design.procedure.tests_run_in})}
        )
    return settings.model_copy(update={"task": task.name, "editor": editor})


def _with_backends(state: State, design: StudyDesign) -> StudyDesign:
    return design.model_copy(update={"backends": state.design.backends | design.backends})
