"""How the events about steps, blocks and forms change a session."""

from datetime import timedelta

from oz_jupyter.core.events.base import Event
from oz_jupyter.core.events.sessions import (
    CopiesListed,
    DesignRenewed,
    SessionConfigured,
    SessionEnded,
    SessionErased,
    SessionStarted,
)
from oz_jupyter.core.events.turns import TurnAsked, TurnOpened
from oz_jupyter.core.folds.shared import leave_unanswered, note_version, restart_vetoes, touch_page
from oz_jupyter.core.state.agents import AgentState
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.tables import Folds, turn_of
from oz_jupyter.features.outages.feature import Outage, lost_since
from oz_jupyter.features.procedure.design.procedure import CLOSING
from oz_jupyter.features.procedure.design.study import StudyDesign
from oz_jupyter.features.procedure.events import (
    AsideSaid,
    BlockEnded,
    BlockOutcome,
    BlockPrepared,
    BlockStarted,
    CodeSubmitted,
    ConsentAnswered,
    DayOpened,
    Deviated,
    Enrolled,
    FilesRead,
    FormAnswered,
    FormRetried,
    ParticipantArrived,
    ParticipantLeft,
    RowTaken,
    SessionExcluded,
    StepEntered,
    StepLeft,
    TestsRun,
    TurnedAway,
    VisitCounted,
    WaitOverran,
)
from oz_jupyter.features.procedure.state import (
    Break,
    FormAnswers,
    SaidAside,
    SessionProgress,
    TurnPlacement,
    Visits,
    progress_of,
)
from oz_jupyter.features.project.events import FilesEdited
from oz_jupyter.features.project.settings import has_project
from oz_jupyter.features.project.state import end_projects, give_back, numbered
from oz_jupyter.features.waits.feature import TurnWait

folds = Folds()


@folds.on(SessionStarted, DesignRenewed)
def _follow_design(session: SessionState, body: SessionStarted | DesignRenewed, event: Event) -> None:
    if isinstance(body, SessionStarted):
        session.phase = SessionProgress(StudyDesign.of(session.phase.design))
    progress_of(session).start()


@folds.on(SessionConfigured)
def _configured(session: SessionState, body: SessionConfigured, event: Event) -> None:
    progress = progress_of(session)
    progress.tweaks -= body.declared.keys()
    if progress.block is None:
        progress.tweaks |= set(body.tweaked)


@folds.on(TurnAsked, TurnOpened)
def _place_turn(session: SessionState, body: TurnAsked | TurnOpened, event: Event) -> None:
    progress, placement = progress_of(session), TurnPlacement.of(turn_of(session, event))
    placement.group = progress.group
    if block := progress.block:
        placement.block, placement.condition = block.number, block.condition


@folds.on(SessionEnded)
def _ended(session: SessionState, body: SessionEnded, event: Event) -> None:
    """However a session ends, somebody who took part goes on to the debrief."""
    progress = progress_of(session)
    progress.finished |= body.status == "completed" and progress.admitted
    if step := progress.step:
        _end_block(session, "ended", event)
        progress.paused_at = None
        if step.kind not in CLOSING or progress.entry == 0:
            closing = next(at for at, later in enumerate(progress.steps) if later.kind in CLOSING)
            # Somebody who is turned away before they meet the assistant could only pass its secret on.
            misled = progress.admitted and (progress.has_chatted or not progress.turned_away)
            progress.heading = closing if misled else len(progress.steps) - 1
        elif step.kind == "reconsent" and body.status == "withdrawn":
            progress.heading = progress.index + 1


@folds.on(SessionErased)
def _erased(session: SessionState, body: SessionErased, event: Event) -> None:
    if progress_of(session).steps:
        touch_page(session, event)


@folds.on(CopiesListed)
def _copies_listed(session: SessionState, body: CopiesListed, event: Event) -> None:
    progress = progress_of(session)
    progress.recruiter_hash = progress.recruiter_hash or body.recruiter_hash


@folds.on(Outage)
def _outage(session: SessionState, body: Outage, event: Event) -> None:
    progress = progress_of(session)
    if (block := progress.block) and block.started_at:
        block.outage_s += lost_since(body, block.started_at)
        block.paused_s += 0 if progress.paused_at else lost_since(body, block.started_at)
        touch_page(session, event)


@folds.on(Enrolled)
def _enrolled(session: SessionState, body: Enrolled, event: Event) -> None:
    progress = progress_of(session)
    progress.visit, progress.touched = body.visit, True
    progress.recruiter_id, progress.recruiter_hash = body.recruiter_id, body.recruiter_hash


@folds.on_study(VisitCounted)
def _visited(state: State, body: VisitCounted, event: Event) -> None:
    Visits.of(state).counts[body.act] += 1


@folds.on(ParticipantArrived)
def _arrived(session: SessionState, body: ParticipantArrived, event: Event) -> None:
    progress = progress_of(session)
    progress.arrived_at, progress.present = progress.arrived_at or event.time, True


@folds.on(ParticipantLeft)
def _went(session: SessionState, body: ParticipantLeft, event: Event) -> None:
    progress = progress_of(session)
    progress.present, progress.left_at = False, event.time


@folds.on(RowTaken)
def _row_taken(session: SessionState, body: RowTaken, event: Event) -> None:
    progress_of(session).row = body.row


@folds.on(StepLeft)
def _left(session: SessionState, body: StepLeft, event: Event) -> None:
    progress = progress_of(session)
    if (rest := progress.on_break) and body.to > progress.index:
        rest.opened, rest.ended_at = True, rest.ended_at or event.time
    progress.heading, progress.touched, progress.admitted = body.to, True, progress.admitted or session.status == "open"


@folds.on(StepEntered)
def _entered(session: SessionState, body: StepEntered, event: Event) -> None:
    progress = progress_of(session)
    progress.index, progress.heading = body.index, None
    progress.entry, progress.entered_at = progress.entry + 1, event.time
    progress.overran, progress.paused_at, step = False, None, progress.steps[body.index]
    progress.entries[progress.entry], progress.tries = body.index, []
    if step.kind == "break":  # Somebody who is sent back a step does not wait all over again.
        apart = timedelta(hours=progress.design.procedure.days.hours_apart)
        progress.breaks.setdefault(step.day, Break(event.time, event.time + apart))
    if step.kind == "block" and step.block is not None:
        progress.block = progress.new_block(step.block, event.seq)
        progress.block.has_project = has_project(session.settings)
        progress.blocks.append(progress.block)
        progress.tweaks = set()
        for slot, agent in session.pool.agents.items():
            if agent.status == "failed":  # It may have been started for a condition that this block does not have.
                session.pool.agents[slot] = AgentState()
            note_version(session, slot)
    touch_page(session, event)


@folds.on(ConsentAnswered)
def _consent(session: SessionState, body: ConsentAnswered, event: Event) -> None:
    progress = progress_of(session)
    if body.again:
        progress.reconsent = body.agreed
    else:
        progress.consent = body.agreed


@folds.on(FormAnswered)
def _answered(session: SessionState, body: FormAnswered, event: Event) -> None:
    progress = progress_of(session)
    index = progress.index if body.index is None else body.index
    earlier = tuple(progress.tries) if body.index is None else ()
    progress.answers[index] = FormAnswers(progress.steps[index], body.answers, event.time, earlier)


@folds.on(FormRetried)
def _retried(session: SessionState, body: FormRetried, event: Event) -> None:
    progress_of(session).tries.append(body.answers)
    touch_page(session, event)


@folds.on(TurnedAway)
def _turned_away(session: SessionState, body: TurnedAway, event: Event) -> None:
    progress_of(session).turned_away = body.ending


@folds.on(WaitOverran)
def _overran(session: SessionState, body: WaitOverran, event: Event) -> None:
    progress_of(session).overran = True
    touch_page(session, event)


@folds.on(DayOpened)
def _day_opened(session: SessionState, body: DayOpened, event: Event) -> None:
    if rest := progress_of(session).on_break:
        rest.opened = True
    touch_page(session, event)


@folds.on(BlockPrepared)
def _prepared(session: SessionState, body: BlockPrepared, event: Event) -> None:
    if block := progress_of(session).block:
        block.prepared = True


@folds.on(BlockStarted)
def _started(session: SessionState, body: BlockStarted, event: Event) -> None:
    progress = progress_of(session)
    session.phase.touched = True
    if block := progress.block:
        block.started_at, block.span = event.time, (event.seq, event.seq)
        for earlier in progress.blocks[:-1]:
            earlier.replaced |= earlier.number == block.number
        for turn in session.turns.values():
            if TurnPlacement.of(turn).block == block.number and turn.seq < block.entered:
                TurnPlacement.of(turn).counted = False
                session.changes.turns.touch(turn.number, event.seq)
    touch_page(session, event)


@folds.on(BlockEnded)
def _block_ended(session: SessionState, body: BlockEnded, event: Event) -> None:
    _end_block(session, body.outcome, event)


@folds.on(CodeSubmitted)
def _submitted(session: SessionState, body: CodeSubmitted, event: Event) -> None:
    for block in progress_of(session).blocks:
        if block.entry == body.entry:
            block.code, block.tests = body, None


@folds.on(FilesEdited)
def _edited_late(session: SessionState, body: FilesEdited, event: Event) -> None:
    """An edit that was on its way as the block ended is part of what was handed in."""
    project = numbered(session, body.project)
    for block in progress_of(session).blocks:
        block.tests = None if project and block.entry == project.entry else block.tests


@folds.on(TestsRun)
def _tested(session: SessionState, body: TestsRun, event: Event) -> None:
    for block in progress_of(session).blocks:
        block.tests = body if block.entry == body.entry else block.tests
    session.changes.toolkit = event.seq


@folds.on(Deviated)
def _deviated(session: SessionState, body: Deviated, event: Event) -> None:
    progress = progress_of(session)
    block = progress.block
    progress.touched, counts = True, body.action != "resume"
    progress.deviations += counts
    if block:
        block.deviations += counts
    if body.action in ("pause", "resume"):  # A veto's clock stops, and starts afresh.
        restart_vetoes(session, event)
    if body.action == "pause":
        progress.paused_at = event.time
        for turn in session.open_turns.values():
            TurnWait.of(turn).paused = True
    elif body.action == "resume":
        give_back(session, progress.paused_at or event.time, event.time)
        _resume(progress, event)
    elif body.action == "extend" and block and block.limit_s:
        block.limit_s += (body.minutes or 0) * 60
    else:
        return  # What happens backstage must not show even as an empty frame.
    touch_page(session, event)


@folds.on(FilesRead)
def _files_read(session: SessionState, body: FilesRead, event: Event) -> None:
    progress_of(session).files |= body.versions


@folds.on(AsideSaid)
def _said(session: SessionState, body: AsideSaid, event: Event) -> None:
    progress_of(session).asides.append(SaidAside(body, event.time))
    touch_page(session, event)


@folds.on(SessionExcluded)
def _excluded(session: SessionState, body: SessionExcluded, event: Event) -> None:
    progress = progress_of(session)
    progress.excluded, progress.exclusion = body.on, body.reason


def _end_block(session: SessionState, outcome: BlockOutcome, event: Event) -> None:
    progress = progress_of(session)
    if block := progress.block:
        _resume(progress, event)
        block.outcome, block.ended_at, block.span = outcome, event.time, (block.span[0], event.seq)
        progress.block, session.pool.unshadowed = None, []
        leave_unanswered(session, event)
        end_projects(session, event.time)


def _resume(progress: SessionProgress, event: Event) -> None:
    if progress.paused_at and progress.block and progress.block.started_at:
        progress.block.paused_s += (event.time - progress.paused_at).total_seconds()
    progress.paused_at = None
