"""The process in which submitted code runs. It does what the judge asks, and holds no verdict."""

from __future__ import annotations

import ast
import builtins
import importlib
import inspect
import os
import signal
import sys
from contextlib import suppress
from marshal import load
from pathlib import Path
from types import CodeType, ModuleType
from typing import TYPE_CHECKING, Any

from .cells import IMPORTS, Kernel, Originals, defined_by

if TYPE_CHECKING:
    from collections.abc import Callable

# Submitted code may replace a built-in, so this module keeps its own.
__builtins__ = dict(vars(builtins))  # type: ignore[assignment]
_PYTEST_BROKE = (3, 4)


class TestNames(dict):  # type: ignore[type-arg]
    """The tests' built-ins: Python's own, then the submission's names, then the starter's imports."""

    def __init__(self, submitted: dict[str, Any]) -> None:
        super().__init__(vars(builtins))
        self._submitted = submitted
        self.imported: dict[str, Any] = {}

    def __missing__(self, name: str) -> Any:
        return self._submitted[name] if name in self._submitted else self.imported[name]


class SubmissionWorker:
    """Each public method is a request of the judge's. An outcome is `passed`, `failed` or `unable`, with a note."""

    def __init__(self) -> None:
        self._submission = ModuleType("__main__")
        self._names = vars(self._submission)
        self._names["__builtins__"] = builtins
        sys.modules["__main__"] = sys.modules["submission"] = self._submission
        self._kernel = Kernel(self._submission)
        self._behind = TestNames(self._names)
        self._tests = ModuleType("__main__")
        vars(self._tests)["__builtins__"] = self._behind
        self._statements: list[tuple[ast.stmt, CodeType]] = []
        self._defined: set[str] = set()
        self._originals = Originals([])
        self._own: list[str] = []
        self._reports: list[tuple[str, str, str]] = []

    def prepare(self, modules: list[str], starter_imports: list[CodeType], own: list[str]) -> list[str]:
        """Load what the tests import before any submitted code runs. Returns why each starter's import fails."""
        loaded, self._own = [builtins, inspect], own
        for name in (name for name in modules if name.partition(".")[0] not in own):
            with suppress(Exception):  # The tests will say so, if they need it.
                loaded.append(importlib.import_module(name))
        # Only now, since the task's own modules are the participant's to change.
        sys.path[:0] = [str(folder) for folder in (Path.cwd(), Path.cwd() / "src") if folder.is_dir()]
        outcomes = [self._attempt(self._kernel.run, code, self._behind.imported) for code in starter_imports]
        imported = [value for value in self._behind.imported.values() if isinstance(value, ModuleType)]
        self._originals = Originals([*loaded, *imported])
        return [note for _, note in outcomes if note.startswith("ModuleNotFoundError")]

    def read_cell(self, cell: str, name: str) -> tuple[list[tuple[int, bool, list[str]]], str]:
        """Return each statement's line, whether it imports, and the names that it defines; and any syntax error."""
        self._statements = []
        _, note = self._attempt(self._statements.extend, self._kernel.statements(cell, name))
        found = [(node.lineno, isinstance(node, IMPORTS), sorted(defined_by(node))) for node, _ in self._statements]
        self._defined.update(name for _, _, names in found for name in names)
        return found, note

    def run_statement(self, index: int) -> tuple[str, str]:
        return self._attempt(self._kernel.run, self._statements[index][1], self._names)

    def begin_tests(self, required: list[str], optional: list[str]) -> None:
        """Undo what the cells replaced. The arguments name the built-ins that the task has the participant define."""
        self._originals.restore()
        sys.settrace(None)
        sys.setprofile(None)
        for name in {*required, *self._defined.intersection(optional)}:
            self._behind.pop(name, None)
        self._names["__all__"] = [name for name in self._names if name[:1] != "_" and name not in self._behind]

    def run_test(self, code: CodeType) -> tuple[str, str]:
        return self._attempt(self._kernel.run, code, vars(self._tests))

    def run_pytest(self, code: CodeType, source: str) -> list[tuple[str, str, str]]:
        """Return each test's name, outcome and note."""
        if "pytest" not in sys.modules:
            return [("The tests", "unable", "They need pytest, which is not installed where they run.")]
        path = Path(code.co_filename).absolute()
        path.write_text(source, encoding="utf-8")
        # Loaded here and not by pytest, so that the tests have their own built-ins.
        self._tests.__name__, self._tests.__file__ = path.stem, str(path)
        sys.modules[path.stem] = self._tests
        outcome, note = self.run_test(code)
        if outcome != "passed":
            return [("The tests", outcome, note)]
        os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        os.environ.pop("PYTEST_ADDOPTS", None)
        options = ["-c", os.devnull, "-p", "no:cacheprovider", "--tb=line", "--rootdir", str(path.parent)]
        if sys.modules["pytest"].main([*options, str(path)], [self]) in _PYTEST_BROKE:
            self._reports.append(("The tests", "unable", "pytest could not run them."))
        return self._reports

    def pytest_pyfunc_call(self, pyfuncitem: Any) -> bool | None:
        test = pyfuncitem.obj
        if not inspect.iscoroutinefunction(test):
            return None
        self._kernel.wait(test(**{name: pyfuncitem.funcargs[name] for name in inspect.signature(test).parameters}))
        return True

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.failed:
            no_fixture = type(report.longrepr).__name__ == "FixtureLookupErrorRepr"
            note = report.longrepr.errorstring.partition("\n")[0] if no_fixture else str(report.longrepr)[-300:]
            self._reports.append((report.nodeid, "unable" if no_fixture else "failed", note))
        elif report.when == "call" and report.passed:
            self._reports.append((report.nodeid, "passed", ""))

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self._reports.append((report.nodeid, "unable", str(report.longrepr)[-300:]))

    def pytest_exception_interact(self, node: Any, call: Any) -> None:
        if self._tests_lack_a_module(call.excinfo.value):
            self._reports.append((node.nodeid, "unable", str(call.excinfo.value)))

    def _attempt(self, run: Callable[..., object], *arguments: object) -> tuple[str, str]:
        try:
            signal.signal(signal.SIGINT, signal.default_int_handler)
            try:
                run(*arguments)
            finally:
                signal.signal(signal.SIGINT, signal.SIG_IGN)
        except BaseException as error:  # sys.exit() too.
            note = type(error).__name__
            with suppress(Exception):
                note = f"{note}: {error}"[:300].rstrip(": ")
            return "unable" if self._tests_lack_a_module(error) else "failed", note
        return "passed", ""

    def _tests_lack_a_module(self, error: BaseException) -> bool:
        """Whether an import of the tests' own failed, which says nothing about the submission."""
        if not isinstance(error, ModuleNotFoundError) or (error.name or "").partition(".")[0] in self._own:
            return False
        trace = error.__traceback__
        while trace and trace.tb_next:
            trace = trace.tb_next
        return trace is not None and trace.tb_frame.f_globals is vars(self._tests)


def main() -> None:
    requests, answers = (os.fdopen(int(number), mode) for number, mode in zip(sys.argv[1:], ("rb", "w")))  # noqa: B905
    for file in (requests, answers):
        os.set_inheritable(file.fileno(), False)
    del sys.argv[1:]
    del sys.path[0]
    os.environ["MPLBACKEND"] = "Agg"
    worker = SubmissionWorker()
    while True:
        ticket, request, arguments = load(requests)
        answers.write(f"{(ticket, getattr(worker, request)(*arguments))!a}\n")
        answers.flush()
