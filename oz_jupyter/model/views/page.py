"""What a participant is shown of their step. Like the rest of the curtain, it is built from nothing."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from oz_jupyter.model.design.addresses import filled
from oz_jupyter.model.design.forms import Item
from oz_jupyter.model.design.procedure import PRACTICE, Procedure
from oz_jupyter.model.record import Record
from oz_jupyter.model.rules.conducting import may_tell
from oz_jupyter.model.state.course import Block, Course
from oz_jupyter.model.state.session import SessionState


class TaskFile(Record):
    name: str
    size: int


class TaskPage(Record):
    started: bool
    """Until it is, `text` and the files are kept back, and starting is the one thing to do."""
    remaining_s: float | None
    """As this frame leaves. It runs once the task has started, unless the page is paused."""
    folder: str
    """A name for the fresh copy of the files, the same after a reload."""
    notebook: str | None
    """The one of `files` to open. With one, the code is handed in at the end."""
    files: list[TaskFile]


class Page(Record):
    id: int
    """New for each step that is entered, even the same one again."""
    kind: Literal["agreement", "form", "link", "wait", "task", "text", "end"]
    title: str
    text: str = ""
    """In Markdown."""
    yes: str | None = None
    """The label of the button that goes on."""
    no: str | None = None
    warning: str | None = None
    """To be confirmed before `no`."""
    items: list[Item] = Field(default_factory=list)
    credit: str = ""
    url: str | None = None
    code: str | None = None
    task: TaskPage | None = None
    notice: str | None = None
    progress: float = 0.0
    paused: bool = False
    may_leave: bool = False
    may_erase: bool = False
    erased: bool = False
    """The browser should drop all that it keeps."""
    erased_folders: list[str] = Field(default_factory=list)
    """The task folders that a side panel should delete."""
    recruiter_id: str | None = None
    """For the tab to keep, if `redirect` needs it. After an erasure the last page's `url` has the bare slot."""
    contact: str | None = None


class AsideMessage(Record):
    author: Literal["you", "researcher"]
    text: str


class Surround(Record):
    """All that is around the chat."""

    page: Page | None
    asides: list[AsideMessage]
    may_tell: bool


def surround(session: SessionState, now: datetime) -> Surround | None:
    page, said = _page(session, now), (each.body for each in session.course.asides)
    asides = [AsideMessage(author="researcher" if each.operator else "you", text=each.text) for each in said]
    return Surround(page=page, asides=asides, may_tell=may_tell(session)) if page or asides else None


def consent_page(procedure: Procedure, entry: int = 0) -> Page:
    return Page(
        id=entry,
        kind="agreement",
        title="Before you begin",
        text=procedure.consent or "",
        yes="I agree to take part",
        no="I do not agree",
        contact=procedure.contact,
    )


def completion_code(session: SessionState) -> str | None:
    """Whoever finished has earned it, also if they then withdraw."""
    code = session.course.design.procedure.code
    if not code or not session.course.finished:
        return None
    return session.token("code")[:8].upper() if code is True else code


def _page(session: SessionState, now: datetime) -> Page | None:
    course, procedure = session.course, session.course.design.procedure
    bare = len(course.steps) == 2 and not (procedure.tasks or procedure.minutes or procedure.code or procedure.redirect)
    if not course.steps or (bare and not course.paused_at):
        return None
    ran_out = any(each.outcome == "timed out" and each.entry == course.entry - 1 for each in course.blocks)
    return _content(session, now).model_copy(
        update={
            "notice": "The time for that task is up." if ran_out else None,
            "progress": course.index / (len(course.steps) - 1),
            "paused": course.paused_at is not None,
            "may_leave": course.admitted and session.status == "open",
            "may_erase": course.admitted and session.status != "withdrawn",
            "erased": session.status == "withdrawn",
            "erased_folders": list(course.task_folders),
            "recruiter_id": course.recruiter_id if "{recruiter_id}" in (procedure.redirect or "") else None,
            "contact": procedure.contact,
        }
    )


def _content(session: SessionState, now: datetime) -> Page:
    course, procedure = session.course, session.course.design.procedure
    step, entry = course.steps[course.index], course.entry
    if course.heading is not None:
        return Page(id=0, kind="wait", title="One moment")
    if course.block:
        return _task(session, course.block, now)
    if step.form:
        form = course.design.forms[step.form]
        return Page(
            id=entry,
            kind="link" if form.url else "form",
            title=form.title or ("A survey" if form.url else "A few questions"),
            text=form.text,
            yes="I have finished it" if form.url else "Continue",
            items=list(form.items),
            credit=form.credit,
            url=form.url and _address(session, form.url),
        )
    match step.kind:
        case "consent":
            return consent_page(procedure, entry)
        case "wait":
            return _wait(course)
        case "debrief":
            return Page(id=entry, kind="text", title="About this study", text=procedure.debrief or "", yes="Continue")
        case "reconsent":
            return Page(
                id=entry,
                kind="agreement",
                title="Your data",
                text=procedure.reconsent or "",
                yes="Yes, keep my data",
                no="No, erase my data",
                warning="Your messages, code and answers will be erased. This cannot be undone.",
            )
    return _end(session)


def _wait(course: Course) -> Page:
    if course.overran:
        text = "We are sorry: we cannot begin just now. You can keep waiting, or come back later with the same link."
        return Page(id=course.entry, kind="wait", title="This is taking longer than it should", text=text)
    text = "We will begin as soon as the researcher is ready. Please keep this page open."
    return Page(id=course.entry, kind="wait", title="Please wait a moment", text=text)


def _task(session: SessionState, block: Block, now: datetime) -> Page:
    course, task = session.course, None if block.gated else block.task
    total, noun = course.design.procedure.blocks, "Task" if block.task else "Part"
    lone = "Your task" if block.task else "Your session"
    return Page(
        id=block.entry,
        kind="task",
        title="Practice" if block.number == PRACTICE else f"{noun} {block.number} of {total}" if total > 1 else lone,
        text=task.prompt if task else "",
        yes="Start" if block.gated else "Submit" if task and task.notebook else "Finish",
        task=TaskPage(
            started=not block.gated,
            remaining_s=course.remaining_s(now),
            folder=session.task_folder(block),
            notebook=task.notebook.name if task and task.notebook else None,
            files=[TaskFile(name=each.name, size=each.size) for each in (task.materials if task else ())],
        ),
    )


def _end(session: SessionState) -> Page:
    course, redirect = session.course, session.course.design.procedure.redirect
    if not course.admitted:
        text = "You have not taken part, and nothing that you did was recorded."
    elif session.status == "withdrawn":
        text = "Your data has been erased." if session.erased else "Your data is being erased."
    else:
        text = "You have finished." if course.finished else "The session has ended."
    url = _address(session, redirect) if redirect and course.finished else None
    return Page(id=course.entry, kind="end", title="Thank you", text=text, code=completion_code(session), url=url)


def _address(session: SessionState, address: str) -> str:
    course = session.course
    who = {"participant": session.participant, "session": session.id, "recruiter_id": course.recruiter_id}
    values = who | {"block": course.steps[course.index].block, "code": completion_code(session)}
    # The server has erased the id, so the participant's own tab fills it in.
    had_id = course.recruiter_hash or (course.visit and course.design.procedure.recruiter_id)
    erased = had_id and session.status == "withdrawn"
    return filled(address, values, keep=["recruiter_id"] if erased else [])
