"""How the events about steps, blocks and forms change a session."""

from datetime import datetime, timedelta

from oz_jupyter.model.design.procedure import CLOSING
from oz_jupyter.model.events import Ending, Event
from oz_jupyter.model.events import course as k
from oz_jupyter.model.folds.folding import Folds, leave_unanswered, touch_page
from oz_jupyter.model.state.course import Answered, Aside, Course
from oz_jupyter.model.state.session import AgentState, SessionState

on = Folds()


def ended(session: SessionState, status: Ending, event: Event) -> None:
    """However a session ends, somebody who took part goes on to the debrief."""
    course = session.course
    course.finished |= status == "completed" and course.admitted
    if step := course.step:
        _end_block(session, "ended", event)
        course.paused_at = None
        if step.kind not in CLOSING or course.entry == 0:
            closing = next(at for at, each in enumerate(course.steps) if each.kind in CLOSING)
            course.heading = closing if course.admitted else len(course.steps) - 1
        elif step.kind == "reconsent" and status == "withdrawn":
            course.heading = course.index + 1
    if status == "withdrawn":
        course.answers, course.asides, course.recruiter_id, course.exclusion = {}, [], None, None
        course.files = {}
        for block in course.blocks:
            block.code = block.tests = None
    touch_page(session, event)


@on(k.Enrolled)
def _enrolled(session: SessionState, body: k.Enrolled, event: Event) -> None:
    session.course.visit, session.course.recruiter_id, session.course.touched = body.visit, body.recruiter_id, True
    session.course.recruiter_hash = body.recruiter_hash


@on(k.ParticipantArrived)
def _arrived(session: SessionState, body: k.ParticipantArrived, event: Event) -> None:
    session.course.arrived_at, session.course.present = session.course.arrived_at or event.time, True


@on(k.ParticipantLeft)
def _went(session: SessionState, body: k.ParticipantLeft, event: Event) -> None:
    session.course.present, session.course.left_at = False, event.time


@on(k.RowTaken)
def _row_taken(session: SessionState, body: k.RowTaken, event: Event) -> None:
    session.course.row = body.row


@on(k.StepLeft)
def _left(session: SessionState, body: k.StepLeft, event: Event) -> None:
    course = session.course
    course.heading, course.touched, course.admitted = body.to, True, course.admitted or session.status == "open"


@on(k.StepEntered)
def _entered(session: SessionState, body: k.StepEntered, event: Event) -> None:
    course = session.course
    course.index, course.heading, course.entry, course.entered_at = body.index, None, course.entry + 1, event.time
    course.overran, course.paused_at, step = False, None, course.steps[body.index]
    course.entries[course.entry] = body.index
    if step.kind == "block" and step.block is not None:
        course.block = course.new_block(step.block, event.seq)
        course.blocks.append(course.block)
        course.tweaks = set()
        for post, agent in session.agents.items():
            if agent.status == "failed":  # It may have been started for a condition that this block does not have.
                session.agents[post] = AgentState()
            session.note_version(post)
    touch_page(session, event)


@on(k.ConsentAnswered)
def _consent(session: SessionState, body: k.ConsentAnswered, event: Event) -> None:
    if body.again:
        session.course.reconsent = body.agreed
    else:
        session.course.consent = body.agreed


@on(k.FormAnswered)
def _answered(session: SessionState, body: k.FormAnswered, event: Event) -> None:
    course = session.course
    index = course.index if body.index is None else body.index
    course.answers[index] = Answered(course.steps[index], body.answers, event.time)


@on(k.WaitOverran)
def _overran(session: SessionState, body: k.WaitOverran, event: Event) -> None:
    session.course.overran = True
    touch_page(session, event)


@on(k.BlockPrepared)
def _prepared(session: SessionState, body: k.BlockPrepared, event: Event) -> None:
    if session.course.block:
        session.course.block.prepared = True


@on(k.BlockStarted)
def _started(session: SessionState, body: k.BlockStarted, event: Event) -> None:
    session.course.touched = True
    if block := session.course.block:
        block.started_at, block.span = event.time, (event.seq, event.seq)
        for earlier in session.course.blocks[:-1]:
            earlier.replaced |= earlier.number == block.number
        for turn in session.turns.values():
            if turn.block == block.number and turn.seq < block.entered:
                turn.counted = False
                session.changed.touch(turn.number, event.seq)
    touch_page(session, event)


@on(k.BlockEnded)
def _block_ended(session: SessionState, body: k.BlockEnded, event: Event) -> None:
    _end_block(session, body.outcome, event)


@on(k.CodeSubmitted)
def _submitted(session: SessionState, body: k.CodeSubmitted, event: Event) -> None:
    for block in session.course.blocks:
        if block.entry == body.entry:
            block.code, block.tests = body, None


@on(k.TestsRun)
def _tested(session: SessionState, body: k.TestsRun, event: Event) -> None:
    for block in session.course.blocks:
        block.tests = body if block.entry == body.entry else block.tests
    session.tools_changed = event.seq


@on(k.Deviated)
def _deviated(session: SessionState, body: k.Deviated, event: Event) -> None:
    course, block = session.course, session.course.block
    course.touched, counts = True, body.action != "resume"
    course.deviations += counts
    if block:
        block.deviations += counts
    if body.action in ("pause", "resume"):  # A veto's clock stops, and starts afresh.
        session.moved_at = event.time
        session.touch_open(event.seq)
    if body.action == "pause":
        course.paused_at = event.time
        for turn in session.open_turns.values():
            turn.paused = True
    elif body.action == "resume":
        _resume(course, event)
    elif body.action == "extend" and block and block.limit_s:
        block.limit_s += (body.minutes or 0) * 60
    else:
        return  # What happens backstage must not show even as an empty frame.
    touch_page(session, event)


@on(k.FilesRead)
def _files_read(session: SessionState, body: k.FilesRead, event: Event) -> None:
    session.course.files |= body.versions


@on(k.Outage)
def _outage(session: SessionState, body: k.Outage, event: Event) -> None:
    course, end = session.course, body.since + timedelta(seconds=body.seconds)

    def lost_since(start: datetime) -> float:
        return max((end - max(start, body.since)).total_seconds(), 0)

    course.outage_since, course.back_at, session.moved_at = body.since, event.time, event.time
    session.touch_open(event.seq)
    for turn in session.open_turns.values():
        turn.outage_s += lost_since(turn.asked_at or end)
    if (block := course.block) and block.started_at:
        block.outage_s += lost_since(block.started_at)
        block.paused_s += 0 if course.paused_at else lost_since(block.started_at)
        touch_page(session, event)


@on(k.AsideSaid)
def _said(session: SessionState, body: k.AsideSaid, event: Event) -> None:
    session.course.asides.append(Aside(body, event.time))
    touch_page(session, event)


@on(k.SessionExcluded)
def _excluded(session: SessionState, body: k.SessionExcluded, event: Event) -> None:
    session.course.excluded, session.course.exclusion = body.on, body.reason


@on(k.CopiesListed)
def _copies(session: SessionState, body: k.CopiesListed, event: Event) -> None:
    session.course.copies, session.course.task_folders = body.copies, body.task_folders
    session.course.recruiter_hash = session.course.recruiter_hash or body.recruiter_hash


def _end_block(session: SessionState, outcome: k.BlockOutcome, event: Event) -> None:
    course = session.course
    if block := course.block:
        _resume(course, event)
        block.outcome, block.ended_at, block.span = outcome, event.time, (block.span[0], event.seq)
        course.block, session.unshadowed, session.suggestion = None, [], None
        leave_unanswered(session, event)


def _resume(course: Course, event: Event) -> None:
    if course.paused_at and course.block and course.block.started_at:
        course.block.paused_s += (event.time - course.paused_at).total_seconds()
    course.paused_at = None
