"""Runs a task's hidden tests on some code, in a fresh place with caps."""

import json
import re
import secrets
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from oz_jupyter.core.errors import OzError
from oz_jupyter.engine import test_runner
from oz_jupyter.engine.limited_run import PYTHON, Job, run_limited
from oz_jupyter.features.procedure.design.procedure import Procedure
from oz_jupyter.features.procedure.design.tasks import Task
from oz_jupyter.features.procedure.events import TestsRun

_MEMORY_MB = 4096
_KEPT = 1000
_START_S = 60
_MOST_RUNS = 12
_CURE = (
    'Under [design], set tests_run_in to a container that works here, or to "local" to run participants\' code on this '
    "computer with no isolation. Then call study.grade()."
)


class _Verdict(BaseModel):
    """What `test_runner/judge.py` says of one run."""

    success: bool | None = None
    passed: int | None = None
    total: int | None = None
    output: str
    interrupted: bool
    """A statement was stopped that might have finished with more time."""
    stuck: str | None = None
    """A statement that ended Python or could not be interrupted, so that the tests were not reached."""


class HandedIn(NamedTuple):
    """The files that are handed in beside any cells."""

    files: Mapping[str, bytes]
    began_with: Collection[str]


async def run_tests(
    study: Path,
    session: str,
    procedure: Procedure,
    task: Task,
    cells: Sequence[str],
    cure: str = _CURE,
    files: HandedIn | None = None,
) -> TestsRun:
    """Return the tests' result, with `success` missing if they could not run. The caller fills in `entry`."""
    # A slow statement is most often a trial run, so it is soon interrupted. If the tests then fail, it gets its time.
    trial_s, skip = min(max(procedure.tests_s / 10, 1), procedure.tests_s), list[str]()
    for _ in range(_MOST_RUNS):
        try:
            verdict = await _run_once(study, session, procedure, task, cells, files, trial_s, skip)
        except (OzError, OSError) as error:
            return TestsRun(entry=0, output=f"The tests could not be run: {error} {cure}")
        if verdict.stuck:
            skip.append(verdict.stuck)
        elif verdict.success is False and (verdict.interrupted or skip) and trial_s < procedure.tests_s:
            trial_s, skip = procedure.tests_s, []
        else:
            return TestsRun(entry=0, **verdict.model_dump(include={"success", "passed", "total", "output"}))
    return TestsRun(entry=0, output="The hidden tests were not reached: too many statements ended Python or hung.")


async def _run_once(
    study: Path,
    session: str,
    procedure: Procedure,
    task: Task,
    cells: Sequence[str],
    handed_in: HandedIn | None,
    trial_s: float,
    skip: list[str],
) -> _Verdict:
    mark, seconds, path = secrets.token_hex(16), procedure.tests_s, f"{test_runner.FOLDER}/job.json"
    code = {"cells": list(cells), "tests": task.tests, "starter": task.code or "", "solution": task.solution or ""}
    own, materials = _own_modules(task, handed_in), task.files
    if handed_in:  # A file that they have deleted is not to come back.
        theirs = {*handed_in.began_with, *handed_in.files}
        materials = tuple(material for material in materials if material.name not in theirs)
    limits = {"seconds": seconds, "trial_s": trial_s, "cells_s": 3 * seconds, "start_s": _START_S}
    files = {
        **test_runner.program_files(),
        path: json.dumps({**code, **limits, "skip": skip, "mark": mark, "own": own}),
    }
    # Without -s, a file in the project could run in the judge, whose home is the workspace.
    command = (PYTHON, "-s", "-c", test_runner.command("judge"), path)
    longest_s, project = 4 * seconds + 2 * _START_S, handed_in.files if handed_in else None
    job = Job(
        procedure.tests_run_in, None, files, command, longest_s, _MEMORY_MB, materials, packages=True, project=project
    )
    _, output = await run_limited(study, session, job)
    try:
        # Only the judge's process knows the mark.
        return _Verdict.model_validate_json(output.partition(mark)[2].partition("\n")[0])
    except ValidationError:
        raise OzError(output[-_KEPT:].strip() or "Python did not start there, or was killed.") from None


def _own_modules(task: Task, handed_in: HandedIn | None) -> list[str]:
    """Return the modules that are the participant's to provide, so that a missing one is their failure."""
    if handed_in is None:
        return []
    paths = [
        *handed_in.files,
        *handed_in.began_with,
        *task.solution_files,
        *re.findall(r"[\w/]+(?:\.py|/)", task.prompt),
    ]
    return sorted({path.removeprefix("src/").partition("/")[0].removesuffix(".py") for path in paths})
