"""Runs a check on a reply's code."""

import re

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.parts import Parts
from oz_jupyter.engine import test_runner
from oz_jupyter.engine.limited_run import NOT_FOUND, Job, run_limited
from oz_jupyter.engine.named_files import FileRequest, LoadedFiles, check_workspace
from oz_jupyter.engine.service import Service
from oz_jupyter.engine.session_context import SessionContext
from oz_jupyter.engine.test_runner.cells import without_ipython
from oz_jupyter.features.checks.feature import Check, CheckSettings, code_of
from oz_jupyter.features.project.landing import as_it_would_be
from oz_jupyter.features.project.state import change_in, shared_project

_MEMORY_MB = 2048
_BROKEN = re.compile(
    r"(?m)^.*(No module named|can't open file|file or directory not found|(Syntax|Indentation)Error).*"
)


class ChecksService(Service):
    """Refuses a check whose files cannot be copied."""

    async def load(self, request: FileRequest) -> LoadedFiles | None:
        before = CheckSettings.of(request.before).checks
        for check in CheckSettings.of(request.after).checks:
            if check.files and (request.keys is None or check not in before):
                check_workspace(self.engine.folder, request.design, check.files)
        return None


async def run_check(context: SessionContext, check: Check, parts: Parts) -> tuple[bool | None, str]:
    """Return whether a reply's code passes, or None if it has no code, and the output. Raises if it cannot be run."""
    code, change, project = code_of(parts), change_in(parts), shared_project(context.session)
    if not (code.strip() or (change and project)):
        return None, "There is no code to check."
    folder = test_runner.FOLDER
    hook = f"from oz_test_runner.draft_import import install\ninstall({check.seconds / 4})\n"
    own = {f"{folder}/reply.txt": code, f"{folder}/sitecustomize.py": hook}
    files = {"draft.py": without_ipython(code), **own, **test_runner.program_files()}
    project_files = as_it_would_be(context.session, project, change) if project else None
    job = Job(
        check.runs_in,
        check.files,
        files,
        check.command,
        check.seconds,
        _MEMORY_MB,
        packages=True,
        python_path=[folder],
        project=project_files,
    )
    await context.note_files(check.files)
    status, output = await run_limited(context.study, context.session.id, job)
    if status == NOT_FOUND and not output:
        raise OzError(f"{check.command[0]} is not in that environment. See runs_in's options, to bring a program in.")
    output = context.redactor.text(output)
    if status and not change and "draft.py" not in output and (broken := _BROKEN.search(output)):
        raise OzError(broken[0].strip())  # The check's own trouble says nothing about the draft.
    return status == 0, output
