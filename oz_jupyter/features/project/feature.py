"""How the project joins the core."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from oz_jupyter.core.commands import Approve, Reply, SessionCommand
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.events.sessions import CopiesListed
from oz_jupyter.core.feature import Feature, Fields
from oz_jupyter.core.parts import ChangePart, Parts, only
from oz_jupyter.core.prompt import Brief, Prompt
from oz_jupyter.core.report import SetupTopic
from oz_jupyter.core.rules.refusals import check_own_parts
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.settings.design import Design
from oz_jupyter.core.settings.settings import AgentSlot, Settings
from oz_jupyter.core.state.agents import Work
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.features.notebook.mirror import IN_JUPYTER
from oz_jupyter.features.project import events
from oz_jupyter.features.project.changes import check_change
from oz_jupyter.features.project.commands import commands
from oz_jupyter.features.project.landing import land, steps_of
from oz_jupyter.features.project.messages import (
    ComposeChange,
    ListFiles,
    ReadFiles,
    RunProject,
    ShowConflict,
    TryCells,
    TryCommand,
)
from oz_jupyter.features.project.prompts import project_news, with_project
from oz_jupyter.features.project.settings import ProjectSettings, has_project
from oz_jupyter.features.project.state import (
    Projects,
    SentChange,
    change_in,
    folds,
    jupyter_folder,
    numbered,
    project_of,
)
from oz_jupyter.features.project.view import ProjectSessionView, ProjectTurnView, project_page

_DELIVERED = {"propose": "proposed as a diff to accept or decline", "apply": "applied at once", "off": "turned off"}


class ProjectFeature(Feature):
    settings = ProjectSettings
    events = events
    folds = folds
    commands = commands
    requests = (ListFiles, ReadFiles, ShowConflict, ComposeChange, RunProject, TryCommand, TryCells)
    session_view = ProjectSessionView
    turn_view = ProjectTurnView
    service = "oz_jupyter.features.project.service.session:ProjectService"

    def before_command(self, session: SessionState, seat: Seat, command: SessionCommand) -> list[PendingEvent]:
        if not isinstance(command, Reply | Approve) or not (changes := only(ChangePart, command.extras or ())):
            return []
        if len(changes) > 1:
            raise OzError("A reply can have one change to the project.")
        check_change(session, changes[0])
        turn = session.turns.get(command.turn or 0)
        drafts = filter(None, (change_in(draft.draft) for draft in (turn.candidates if turn else ())))
        if set(changes[0].files) - {file for draft in drafts for file in draft.files}:
            check_own_parts(session, (changes[0],))
        return []

    def brief(self, session: SessionState, slot: AgentSlot, brief: Brief) -> Brief:
        return with_project(session.settings, session.settings.at(slot), brief)

    def amend_prompt(self, session: SessionState, work: Work, prompt: Prompt) -> Prompt:
        news = project_news(session, work.turn)
        return replace(prompt, project=news) if news else prompt

    def on_reply(self, session: SessionState, turn: int, parts: Parts) -> list[PendingEvent]:
        # Replies that go out together would each be merged with the same files, so all but the first wait a step.
        ahead = (other.reply.outgoing for other in session.sending if other.number < turn)
        if not (change := change_in(parts)) or any(reply and change_in(reply.decided.parts) for reply in ahead):
            return []
        return _apply(session, turn, change)

    def next_step(self, state: State, session: SessionState) -> list[PendingEvent]:
        for number in Projects.of(session).unapplied if session.status == "open" else ():
            if change := change_in(session.turns[number].reply.shown):
                return _apply(session, number, change)
        return []

    def message_fields(self, session: SessionState, turn: TurnState) -> Fields:
        return {"files": SentChange.of(turn).statuses} if change_in(turn.reply.shown) else {}

    def chat_fields(self, session: SessionState, now: datetime, *, new_page: bool) -> Fields:
        return {"project": project_page(session, project_of(session) if session.phase.working else None)}

    def leftovers(self, state: State, session: SessionState) -> CopiesListed | None:
        folders = tuple(jupyter_folder(session, number) for number in Projects.of(session).named)
        return CopiesListed(copies=(IN_JUPYTER,), task_folders=folders) if folders else None

    def describe(self, topic: SetupTopic, design: Design, used: Sequence[Settings]) -> Iterator[str]:
        if topic == "delivery" and (shared := [settings for settings in used if has_project(settings)]):
            ways = " or ".join(dict.fromkeys(_DELIVERED[settings.edits] for settings in shared))
            yield f"Participants worked on a project of files, in which the assistant's changes were {ways}."
            if any(ProjectSettings.of(settings).preview for settings in shared):
                yield "They saw the running app beside the chat."
        if topic == "activity" and any(map(has_project, used)):
            yield (
                "Every saved version of each file in the participant's project is recorded, with the output of each "
                "run. The operator and the backends can read those files, whatever else is shared."
            )


def _apply(session: SessionState, turn: int, change: ChangePart) -> list[PendingEvent]:
    project = numbered(session, change.project)
    return land(session, project, turn, steps_of(change), "applied") if project and change.at_once else []
