"""Runs the code in the page's editor."""

import asyncio
import logging

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.seats import UNAVAILABLE
from oz_jupyter.engine.limited_run import PYTHON, Job, run_limited
from oz_jupyter.engine.service import Service
from oz_jupyter.engine.session_context import SessionContext
from oz_jupyter.engine.session_service import SessionService
from oz_jupyter.engine.test_runner.cells import without_ipython
from oz_jupyter.features.editor.feature import EditorSettings
from oz_jupyter.features.language.words import phrase, words_of

_log = logging.getLogger(__name__)
# A task is written as a notebook, so it counts on its last value being shown. The traceback leaves this wrapper out.
_AS_A_CELL = """
def _run(names=globals()):
    import ast, inspect, sys, traceback
    del names["_run"]
    names["__file__"] = sys.argv[0] = name = "main.py"
    names["display"] = lambda *values, **options: print(*map(repr, values), sep="\\n")
    try:
        with open(name, "rb") as file:
            tree = compile(file.read(), name, "exec", ast.PyCF_ONLY_AST)
        last = [tree.body.pop()] if tree.body and isinstance(tree.body[-1], ast.Expr) else []
        for part, mode in [(tree, "exec"), *((ast.Expression(each.value), "eval") for each in last)]:
            code = compile(part, name, mode, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
            value = eval(code, names)
            if code.co_flags & inspect.CO_COROUTINE:
                import asyncio
                value = asyncio.run(value)
            sys.displayhook(value)
    except Exception as error:
        traceback.print_exception(type(error), error, error.__traceback__.tb_next)
        sys.exit(1)
_run()
"""


class RunButton(SessionService):
    """Runs one session's code, one program at a time."""

    def __init__(self, context: SessionContext) -> None:
        self._context = context
        self._running: asyncio.Task[tuple[int, str]] | None = None

    async def run(self, source: str) -> tuple[str, str | None]:
        """The output, and the last line of it if the program failed. Errors are worded for the participant."""
        settings, phase = EditorSettings.of(self._context.session.settings), self._context.session.phase
        if not settings.editor or not settings.editor_place or not phase.working or self._context.closing:
            raise OzError(UNAVAILABLE)
        if self._running and not self._running.done():
            raise OzError(phrase("code_still_running"))
        caps = (settings.editor.seconds, settings.editor.memory_mb, phase.materials, bool(phase.materials))
        command = (PYTHON, "-u", "-c", _AS_A_CELL)
        files, words = {"main.py": without_ipython(source)}, words_of(settings)
        job = Job(settings.editor_place, settings.workspace, files, command, *caps, translate=words.translated)
        self._running = asyncio.create_task(run_limited(self._context.study, self._context.session.id, job))
        try:
            code, output = await self._running
        except (OzError, OSError) as error:
            _log.warning("The editor of %s could not run code: %s", self._context.session.id, error)
            self._context.warn(f"The editor's Run button failed: {error}")
            raise OzError(phrase("cannot_run")) from None
        return output, (output.strip().rpartition("\n")[2] or words("exit_code", code=code)) if code else None

    async def close(self) -> None:
        if self._running:
            self._running.cancel()
            await asyncio.gather(self._running, return_exceptions=True)


class EditorService(Service):
    """Gives each session a Run button."""

    def attach(self, context: SessionContext) -> SessionService:
        return RunButton(context)
