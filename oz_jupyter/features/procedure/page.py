"""Fills in what a participant is shown of their step."""

from datetime import datetime

from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.views.page import AsideMessage, Page, Surround, TaskFile, TaskPage
from oz_jupyter.features.language.words import Words, words_of
from oz_jupyter.features.procedure.addresses import filled
from oz_jupyter.features.procedure.asking import as_item, mistakes, questions
from oz_jupyter.features.procedure.design.procedure import PRACTICE, Ending, Farewell, Procedure
from oz_jupyter.features.procedure.directing import may_tell
from oz_jupyter.features.procedure.state import Block, SessionProgress, progress_of, task_folder
from oz_jupyter.features.project.settings import has_project

_LAST_WORDS: dict[Ending | None, str] = {
    "finished": "end_finished",
    "screened out": "end_screened_out",
    "failed a check": "end_failed_check",
}


def surround(session: SessionState, now: datetime) -> Surround | None:
    """Return what is around the chat, or None if nothing is."""
    page, said = _page(session, now), (aside.body for aside in progress_of(session).asides)
    asides = [AsideMessage(author="researcher" if aside.operator else "you", text=aside.text) for aside in said]
    return Surround(page=page, asides=asides, may_tell=may_tell(session)) if page or asides else None


def consent_page(procedure: Procedure, words: Words, entry: int = 0) -> Page:
    """Return the page that asks for consent."""
    return Page(
        id=entry,
        kind="agreement",
        title=words("consent_title"),
        text=procedure.consent or "",
        yes=words("agree"),
        no=words("disagree"),
        contact=procedure.contact,
    )


def completion_code(session: SessionState) -> str | None:
    """Return the code for how the session ended. They keep it if they then withdraw."""
    code = _farewell(progress_of(session)).code
    return session.token("code")[:8].upper() if code is True else code or None


def declined_page(procedure: Procedure, words: Words) -> Page:
    """Return the last page of a visitor to the open link who says no. Their tab fills in the recruiter's id."""
    own = procedure.declined
    code = own.code if isinstance(own.code, str) else None
    url = own.redirect and filled(own.redirect, {"code": code}, keep=["recruiter_id"] * bool(procedure.recruiter_id))
    text = own.text or words("end_visitor_declined")
    return Page(id=0, kind="end", title=words("end_title"), text=text, code=code, url=url)


def _farewell(progress: SessionProgress) -> Farewell:
    return progress.design.procedure.farewells[progress.ending] if progress.ending else Farewell()


def _page(session: SessionState, now: datetime) -> Page | None:
    progress = progress_of(session)
    procedure, words = progress.design.procedure, words_of(session.settings)
    bare = len(progress.steps) == 2 and not (
        procedure.tasks or procedure.minutes or procedure.code or procedure.redirect
    )
    if not progress.steps or (bare and not progress.paused_at):
        return None
    redirects = " ".join(farewell.redirect or "" for farewell in procedure.farewells.values())
    ran_out = any(block.outcome == "timed out" and block.entry == progress.entry - 1 for block in progress.blocks)
    page = _content(session, now)
    return page.model_copy(
        update={
            "notice": page.notice or (words("time_up") if ran_out else None),
            "progress": progress.index / (len(progress.steps) - 1),
            "paused": progress.paused_at is not None,
            "may_leave": progress.admitted and session.status == "open",
            "may_erase": progress.admitted and session.status != "withdrawn",
            "erased": session.status == "withdrawn",
            "recruiter_id": progress.recruiter_id if "{recruiter_id}" in redirects else None,
            "contact": procedure.contact,
        }
    )


def _content(session: SessionState, now: datetime) -> Page:
    progress = progress_of(session)
    procedure, words = progress.design.procedure, words_of(session.settings)
    step, entry = progress.steps[progress.index], progress.entry
    if progress.heading is not None:
        return Page(id=0, kind="wait", title=words("moment_title"))
    if progress.block:
        return _task(session, progress.block, now)
    if step.form:
        form, offered = progress.design.forms[step.form], questions(session, progress.index)
        left = form.retries + 1 - len(progress.tries)
        return Page(
            id=entry,
            kind="link" if form.url else "form",
            title=form.title or (words("survey_title") if form.url else words("form_title")),
            text=form.text,
            yes=words("survey_done") if form.url else words("continue"),
            items=list(map(as_item, offered)),
            wrong=mistakes(offered, progress.tries[-1]) if progress.tries else [],
            notice=words("tries_left", count=left) if progress.tries else None,
            credit=form.credit,
            url=form.url and _address(session, form.url),
        )
    match step.kind:
        case "consent":
            return consent_page(procedure, words, entry)
        case "wait":
            return _wait(progress, words)
        case "break":
            return _break(progress, step.day, words)
        case "debrief":
            return Page(
                id=entry, kind="text", title=words("debrief_title"), text=procedure.debrief or "", yes=words("continue")
            )
        case "reconsent":
            return Page(
                id=entry,
                kind="agreement",
                title=words("reconsent_title"),
                text=procedure.reconsent or "",
                yes=words("reconsent_yes"),
                no=words("reconsent_no"),
                warning=words("erase_warning"),
            )
    return _end(session)


def _wait(progress: SessionProgress, words: Words) -> Page:
    if progress.overran:
        text = words("long_wait_text")
        return Page(id=progress.entry, kind="wait", title=words("long_wait_title"), text=text)
    text = words("wait_text")
    return Page(id=progress.entry, kind="wait", title=words("wait_title"), text=text)


def _break(progress: SessionProgress, day: int, words: Words) -> Page:
    days, rest = progress.design.procedure.days, progress.breaks[day]
    code = days.code and days.code.replace("{day}", str(day - 1))
    if rest.opened:
        title, text = words("day_title", number=day, total=days.count), words("day_text")
        return Page(id=progress.entry, kind="break", title=title, text=text, yes=words("continue"), code=code)
    title, text = words("day_done_title", number=day - 1, total=days.count), days.text or words("day_done_text")
    return Page(id=progress.entry, kind="break", title=title, text=text, code=code, opens_at=rest.opens_at)


def _task(session: SessionState, block: Block, now: datetime) -> Page:
    progress, task = progress_of(session), None if block.gated else block.task
    apart = None if has_project(session.settings) else task  # With a project, the task's files are in that.
    total, words = progress.design.procedure.blocks, words_of(session.settings)
    numbered = words("task_number" if block.task else "part_number", number=block.number, total=total)
    lone = words("your_task" if block.task else "your_session")
    return Page(
        id=block.entry,
        kind="task",
        title=words("practice") if block.number == PRACTICE else numbered if total > 1 else lone,
        text=task.prompt if task else "",
        yes=words("start")
        if block.gated
        else words("submit")
        if task and (task.notebook or not apart)
        else words("finish"),
        task=TaskPage(
            started=not block.gated,
            remaining_s=progress.remaining_s(now),
            folder=task_folder(session, block),
            notebook=apart.notebook.name if apart and apart.notebook else None,
            files=[TaskFile(**dict(material)) for material in (apart.materials if apart else ())],
        ),
    )


def _end(session: SessionState) -> Page:
    progress = progress_of(session)
    farewell, words = _farewell(progress), words_of(session.settings)
    if not progress.admitted:
        text = farewell.text or words("end_declined")
    elif session.status == "withdrawn":
        text = words("end_erased") if session.erasure.done else words("end_erasing")
    else:
        text = farewell.text or words(_LAST_WORDS.get(progress.ending, "end_other"))
    url = farewell.redirect and _address(session, farewell.redirect)
    return Page(
        id=progress.entry, kind="end", title=words("end_title"), text=text, code=completion_code(session), url=url
    )


def _address(session: SessionState, address: str) -> str:
    progress = progress_of(session)
    step = progress.steps[progress.index]
    who = {"participant": session.participant, "session": session.id, "recruiter_id": progress.recruiter_id}
    values = who | {"block": step.block, "day": step.day, "code": completion_code(session)}
    # The server has erased the id, so the participant's own tab fills it in.
    had_id = progress.recruiter_hash or (progress.visit and progress.design.procedure.recruiter_id)
    erased = had_id and session.status == "withdrawn"
    return filled(address, values, keep=["recruiter_id"] if erased else [])
