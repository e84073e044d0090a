"""How the procedure joins the core."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from urllib.parse import urlsplit

from oz_jupyter.core.commands import Declare, Reply, Send, SessionCommand
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.events.sessions import CopiesListed
from oz_jupyter.core.feature import Attendance, Feature, Fields, Need, Timer
from oz_jupyter.core.prompt import Brief
from oz_jupyter.core.report import Results, ResultTopic, SetupTopic
from oz_jupyter.core.rules.participant_commands import check_page
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.settings.backend import RawConfig
from oz_jupyter.core.settings.design import Design
from oz_jupyter.core.settings.settings import AgentSlot, Settings
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.tables import Commands
from oz_jupyter.features.editor.feature import editor_fields
from oz_jupyter.features.language.words import words_of
from oz_jupyter.features.notebook.commands import RunCell
from oz_jupyter.features.notebook.mirror import IN_JUPYTER
from oz_jupyter.features.procedure import directing, events, steps
from oz_jupyter.features.procedure.assignment import next_block, settings_of_arms
from oz_jupyter.features.procedure.columns import PLACEMENT
from oz_jupyter.features.procedure.design.study import StudyDesign
from oz_jupyter.features.procedure.deviations import changed_files, deviations_in
from oz_jupyter.features.procedure.events import ParticipantLeft
from oz_jupyter.features.procedure.facts import FACTS
from oz_jupyter.features.procedure.folds import folds
from oz_jupyter.features.procedure.forms.translated import refuse_untranslated
from oz_jupyter.features.procedure.frames import ANSWERS, PLAN, SCORES
from oz_jupyter.features.procedure.messages import CountVisit, Enrol, Fetch, Recover, Welcome
from oz_jupyter.features.procedure.page import surround
from oz_jupyter.features.procedure.recruiting import enrolment, recruiter_hash
from oz_jupyter.features.procedure.report import PARAGRAPHS, described
from oz_jupyter.features.procedure.state import progress_of, task_folder
from oz_jupyter.features.procedure.steps import admit, move_on, step_timers
from oz_jupyter.features.procedure.view import ProcedureSessionView, ProcedureToolkit
from oz_jupyter.features.project.commands import EditFiles

_ABOUT_DAYS = (
    "This is day {} with this person. Their screen shows only today's chat, but you remember the days before: the "
    "conversation that you are told of begins with those."
)


class ProcedureFeature(Feature):
    tables = (ANSWERS, SCORES, PLAN)
    facts = FACTS
    design = StudyDesign
    events = events
    folds = folds
    commands = Commands(steps.commands, directing.commands)
    session_view = ProcedureSessionView
    toolkit = ProcedureToolkit
    turn_columns = PLACEMENT
    service = "oz_jupyter.features.procedure.service:ProcedureService"
    requests = (Enrol, CountVisit, Fetch, Recover)
    server_messages = (Welcome,)

    def on_start(self, state: State, command: Declare) -> list[PendingEvent]:
        return enrolment(state, command)

    def check_settings(self, state: State, settings: Settings) -> None:
        refuse_untranslated(StudyDesign.of(state.design).forms.values(), words_of(settings))

    def later_settings(self, state: State, design: Design, declared: RawConfig) -> list[Settings]:
        return settings_of_arms(state, StudyDesign.of(design), declared)

    def upcoming(self, state: State, session: SessionState) -> SessionState | None:
        return next_block(state, session)

    def files_read(
        self, session: SessionState | None, design: Design, versions: Mapping[str, str]
    ) -> list[PendingEvent]:
        return changed_files(session, design, versions)

    def brief(self, session: SessionState, slot: AgentSlot, brief: Brief) -> Brief:
        progress = progress_of(session)
        procedure = progress.design.procedure
        if not (procedure.days.remember and progress.block and (day := procedure.day_of(progress.block.number)) > 1):
            return brief
        return replace(brief, instructions=(*brief.instructions, _ABOUT_DAYS.format(day)))

    def before_command(self, session: SessionState, seat: Seat, command: SessionCommand) -> list[PendingEvent]:
        if isinstance(command, Send):
            check_page(session, command)
        from_python = isinstance(command, EditFiles) and command.project is None
        if isinstance(command, Send | Reply | RunCell) or from_python:
            return admit(session, seat, sending=isinstance(command, Send) or from_python)
        return []

    def after_command(
        self, session: SessionState, seat: Seat, command: SessionCommand, events: list[PendingEvent]
    ) -> list[PendingEvent]:
        return deviations_in(session, seat, command, events)

    def next_step(self, state: State, session: SessionState) -> list[PendingEvent]:
        return move_on(state, session)

    def timers(self, session: SessionState, attendance: Attendance) -> Iterable[Timer]:
        return step_timers(session, watched=attendance.watched, absent_since=attendance.absent_since)

    def recover(self, session: SessionState) -> list[PendingEvent]:
        return [PendingEvent(ParticipantLeft())] if progress_of(session).present and session.status == "open" else []

    def leftovers(self, state: State, session: SessionState) -> CopiesListed:
        progress = progress_of(session)
        forms = (progress.design.forms[step.form] for step in progress.steps[: progress.index + 1] if step.form)
        copies = [f"Any answers at {urlsplit(form.url).hostname}." for form in forms if form.url]
        begun = [block for block in progress.blocks if block.started_at and block.task]
        copies += [IN_JUPYTER] if any(block.task and block.task.notebook for block in begun) else []
        unhashed = None if progress.recruiter_hash else progress.recruiter_id
        return CopiesListed(
            copies=tuple(copies),
            task_folders=tuple(task_folder(session, block) for block in begun),
            recruiter_hash=unhashed and recruiter_hash(state, unhashed),
        )

    def need(self, session: SessionState) -> Need | None:
        asides = progress_of(session).asides
        return "aside" if asides and asides[-1].body.operator is None else None

    def profile_fields(self, session: SessionState) -> Fields:
        block = progress_of(session).block
        return editor_fields(session, block.task.code) if block and block.task else {}

    def chat_fields(self, session: SessionState, now: datetime, *, new_page: bool) -> Fields:
        return {"surround": surround(session, now)} if new_page else {}

    def stays_loaded(self, session: SessionState) -> bool:
        """Somebody who is away may still lose their place, or be given up on."""
        progress = progress_of(session)
        return session.status == "open" and bool(progress.visit or progress.design.procedure.abandons)

    def report(self, topic: ResultTopic, of: Results) -> Iterable[str]:
        return PARAGRAPHS[topic](of, StudyDesign.of(of.design)) if topic in PARAGRAPHS else ()

    def describe(self, topic: SetupTopic, design: Design, used: Sequence[Settings]) -> Iterable[str]:
        return described(topic, StudyDesign.of(design))
