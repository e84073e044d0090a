"""Runs a command, or a notebook's cells, on a scratch copy of a project, in isolation."""

import asyncio
import json
import logging
import time
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import replace
from typing import NamedTuple

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.parts import ChangePart
from oz_jupyter.engine import test_runner
from oz_jupyter.engine.limited_run import PYTHON, Job, run_limited
from oz_jupyter.engine.session_context import SessionContext
from oz_jupyter.features.language.words import phrase, words_of
from oz_jupyter.features.project.events import ProjectRan
from oz_jupyter.features.project.landing import as_it_would_be
from oz_jupyter.features.project.settings import ProjectSettings
from oz_jupyter.features.project.state import Project, shared_project
from oz_jupyter.features.project.view import Button

_log = logging.getLogger(__name__)


class RunResult(NamedTuple):
    """What a command came to."""

    exit_code: int
    output: str


class ProjectRunner:
    """Runs one session's commands: one at a time for the participant, and one for the operator."""

    def __init__(self, context: SessionContext) -> None:
        self._context = context
        self._running: dict[bool, asyncio.Task[RunResult]] = {}

    async def run(self, project: Project, command: str, button: Button | None, change: ChangePart | None) -> RunResult:
        """Run a shell command and log it. With a `button` it is the participant's, and errors are worded for them."""
        return await self._alone(button, lambda: self._run(project, command, button, change))

    async def try_cells(self, cells: Sequence[str], change: ChangePart | None) -> RunResult:
        """Run a notebook's cells for the operator. Nothing is logged, since a study may record none of a notebook."""
        return await self._alone(None, lambda: self._run_cells(cells, change))

    async def _alone(self, button: Button | None, run: Callable[[], Coroutine[None, None, RunResult]]) -> RunResult:
        context, theirs = self._context, button is not None
        if context.closing:
            raise OzError(phrase("ended"))
        if (last := self._running.get(theirs)) and not last.done():
            raise OzError(phrase("command_still_running"))
        self._running[theirs] = task = asyncio.create_task(run())
        try:
            return await task
        except (OzError, OSError) as error:
            _log.warning("A command could not be run on the project of %s: %s", context.session.id, error)
            if not theirs:
                raise OzError(f"The command could not be run: {error}") from None
            context.warn(f"The project's {button} button failed: {error}")
            raise OzError(phrase("cannot_run")) from None

    async def close(self) -> None:
        """Stop whatever runs."""
        for task in self._running.values():
            task.cancel()
        await asyncio.gather(*self._running.values(), return_exceptions=True)

    async def _run(self, project: Project, command: str, button: Button | None, change: ChangePart | None) -> RunResult:
        context, session, began = self._context, self._context.session, time.monotonic()
        run, files = ProjectSettings.of(session.settings).run, as_it_would_be(session, project, change)
        materials = () if project.folder else session.phase.materials
        caps = (run.seconds, run.memory_mb, materials)
        job = Job(run.runs_in, None, {}, ("sh", "-c", command), *caps, packages=True, project=files)
        if button:
            job = replace(job, translate=words_of(session.settings).translated)
        exit_code, output = await run_limited(context.study, session.id, job)
        ran = ProjectRan(
            project=project.number,
            button=button,
            exit_code=exit_code,
            seconds=time.monotonic() - began,
            command=command,
            output=output,
        )
        await context.record(lambda: [PendingEvent(ran, actor="participant" if button else "operator")])
        return RunResult(exit_code, output)

    async def _run_cells(self, cells: Sequence[str], change: ChangePart | None) -> RunResult:
        session, listed = self._context.session, f"{test_runner.FOLDER}/cells.json"
        run, project = ProjectSettings.of(session.settings).run, shared_project(session)
        job = Job(
            run.runs_in,
            session.settings.workspace,
            {listed: json.dumps(cells), **test_runner.program_files()},
            (PYTHON, "-u", "-c", test_runner.command("last_cell"), listed),
            run.seconds,
            run.memory_mb,
            () if project and project.folder else session.phase.materials,
            packages=True,
            project=as_it_would_be(session, project, change) if project else None,
        )
        return RunResult(*await run_limited(self._context.study, session.id, job))
