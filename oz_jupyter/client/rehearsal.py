"""A whole study run by bots, to find what would break before a participant does."""

import asyncio
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from numbers import Integral

import pandas as pd

from oz_jupyter.analysis.frames.dataframe import TEXT
from oz_jupyter.analysis.report.preflight import Finding, foreseen, people_needed
from oz_jupyter.client.bot import Bot
from oz_jupyter.client.bot_answers import BotRole, branches, endings
from oz_jupyter.client.connected_study import ConnectedStudy
from oz_jupyter.client.rehearsal_languages import other_languages
from oz_jupyter.client.session import Session
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.settings.design import opening_settings
from oz_jupyter.features.grading.feature import Grade
from oz_jupyter.features.grading.service.hidden_tests import HandedIn, run_tests
from oz_jupyter.features.procedure.design.counterbalance import cycle, plan_row
from oz_jupyter.features.procedure.design.study import StudyDesign
from oz_jupyter.features.procedure.design.tasks import Task
from oz_jupyter.features.procedure.facts import is_excluded
from oz_jupyter.features.project.service.starter import read_starter
from oz_jupyter.features.project.settings import ProjectSettings
from oz_jupyter.files.design import STUDY_FILE

_AT_ONCE = 3
_COUNTS = {"broken": "would break", "warning": "to check"}


def rehearse(study: ConnectedStudy, n: int | None, start_bot: Callable[[str], Session]) -> pd.DataFrame:
    design = study._design()
    if not design.version:
        raise OzError(f"{study._folder} has no {STUDY_FILE} to rehearse. Make one with `oz new FOLDER`.")
    if n is not None and (isinstance(n, bool) or not isinstance(n, Integral) or n < 1):
        raise OzError(f"A rehearsal takes a number of participants, such as 6, and {n!r} is not one.")
    routes = branches(design) or [BotRole({})]
    # Each branch is taken once for each group.
    groups = max(len(design.procedure.between), 1)
    usual = n or max(_rows_to_cover(design), len(routes) * groups)
    roles = [*(routes[at // groups % len(routes)] for at in range(usual)), *endings(design)]
    names, found = _new_bot_names(study, len(roles)), [*foreseen(design), *other_languages(design, study._folder)]
    who = f"{len(names)} scripted participant{'s' * (len(names) > 1)}"
    print(f"Rehearsing with {who}, on the study's real backends.", flush=True)
    done = count(1)

    def play(name: str, role: BotRole) -> list[Finding]:
        try:
            findings = Bot(start_bot(name), role).play()
        except OzError as error:
            findings = [Finding("broken", "a session", str(error))]
        state = "something broke" if any(finding.severity == "broken" for finding in findings) else role.ending
        print(f"[{next(done)}/{len(names)}] {name}: {state}", flush=True)
        return findings

    pool = ThreadPoolExecutor(_AT_ONCE, "oz-rehearsal")
    try:
        found += [finding for findings in pool.map(play, names, roles) for finding in findings]
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        _end_bots(study)
    found += _never_asked(study, design)
    if any(task.tests for task in design.tasks.values()):
        print("Running the hidden tests on each starter and solution.", flush=True)
        study._connection.request(Grade)
        found += _check_tasks(study, design)
    findings = sorted(Counter(found).items(), key=lambda counted: counted[0].severity)
    for finding, _ in findings:
        print(f"{finding.severity.upper()}, {finding.where}: {finding.what}")
    print(*(f"{line}\n" for line in people_needed(design)), sep="", end="")
    totals = [f"{sum(finding.severity == key for finding, _ in findings)} {words}" for key, words in _COUNTS.items()]
    repeats = cycle(design.procedure)
    plan = f"The plan repeats every {repeats} participants." if repeats > 1 else "Everybody has the same plan."
    print(f"{', '.join(totals)}. {plan}", flush=True)
    rows = [(*finding, times) for finding, times in findings]
    table = pd.DataFrame(rows, columns=[*Finding._fields, "times"])
    return table.astype(dict.fromkeys(Finding._fields, TEXT) | {"times": "int64"})


def _never_asked(study: ConnectedStudy, design: StudyDesign) -> list[Finding]:
    answers = study.answers(include=["bot", "excluded"]).query("purpose == 'bot'")
    seen = set(zip(answers.form, answers["item"], strict=True))
    return [
        Finding("warning", f"form {form.name}", f"No bot was asked {item.name}. Check show_if, or use more bots.")
        for form in design.forms.values()
        for item in form.items
        if (form.show_if or item.show_if) and (form.name, item.name) not in seen
    ]


def _check_tasks(study: ConnectedStudy, design: StudyDesign) -> list[Finding]:
    with ThreadPoolExecutor(1) as apart:  # A notebook's own thread has an event loop already.
        return apart.submit(lambda: asyncio.run(_try_tasks(study, design))).result()


async def _try_tasks(study: ConnectedStudy, design: StudyDesign) -> list[Finding]:
    procedure, found = design.procedure, list[Finding]()
    for task in (design.tasks[name] for name in dict.fromkeys([*procedure.tasks, procedure.practice]) if name):
        for what, (code, files) in _tries(study, design, task).items() if task.tests else ():
            where = f"task {task.name}"
            result = await run_tests(study._folder, "#rehearsal", procedure, task, [code], files=files)
            if result.success is None:
                return [*found, Finding("broken", "hidden tests", result.output)]
            if result.success and what == "starter":
                found.append(Finding("broken", where, "Its starter already passes the hidden tests."))
            elif not result.success and what == "solution":
                found.append(Finding("broken", where, f"Its solution fails the hidden tests. {result.output[-300:]}"))
    return found


def _tries(study: ConnectedStudy, design: StudyDesign, task: Task) -> dict[str, tuple[str, HandedIn | None]]:
    """Return the code and the files of a task's starter, and of its solution if it has one."""
    settings = opening_settings(design, *design.layers(*design.arms[0]), task.settings)
    folder, solved = ProjectSettings.of(settings).project, task.solution_files
    start = read_starter(study._folder, design, folder) if folder else {}
    tries = {"starter": (task.code, HandedIn(start, start) if folder else None)}
    if task.solution is not None or solved:
        files = HandedIn(start | {path: text.encode() for path, text in solved.items()}, start)
        tries["solution"] = (task.solution or task.code, files if folder or solved else None)
    return tries


def _rows_to_cover(design: StudyDesign) -> int:
    """Return the smallest number of the plan's rows that has every arm and every task."""
    wanted: set[object] = {*design.arms, *design.procedure.tasks}
    for number in range(1, 101):
        row = plan_row(design, number)
        wanted -= {covered for block in row.blocks for covered in ((row.group, block.condition), block.task)}
        if not wanted:
            break
    return number if design.procedure.order != "fixed" else max(len(design.procedure.between), 1)


def _new_bot_names(study: ConnectedStudy, n: int) -> list[str]:
    """Return `n` unused ids. Earlier bots are excluded, which frees their rows and keeps them out of the frames."""
    with study._follower.now() as state:
        taken = set(state.sessions)
        earlier = [
            session.id for session in state.sessions.values() if session.purpose == "bot" and not is_excluded(session)
        ]
    for name in earlier:
        if name.startswith("bot-"):
            Session(study, name).exclude("an earlier rehearsal")
    run = next(run for run in count(1) if not any(name.startswith(f"bot-{run}-") for name in taken))
    return [f"bot-{run}-{number:02}" for number in range(1, n + 1)]


def _end_bots(study: ConnectedStudy) -> None:
    with study._follower.now() as state:
        left = [
            session.id for session in state.sessions.values() if session.purpose == "bot" and session.status == "open"
        ]
    for name in left:
        if name.startswith("bot-"):
            Session(study, name).end("abandoned")
