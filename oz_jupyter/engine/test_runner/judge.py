"""Runs cells and then tests in a worker process, and keeps the time and the verdict. No submitted code runs here."""

from __future__ import annotations

import ast
import builtins
import json
import marshal
import os
import queue
import re
import secrets
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from .cells import FUNCTIONS, IMPORTS, Kernel, defined_by, without_ipython

_TOLD = 3000
_INTERRUPT_S = 1.0
"""How long a statement has to end once it is interrupted."""
_FILE = "test_hidden.py"
_WORKER = "import sys; sys.path[0] = sys.argv.pop(1); from oz_test_runner.worker import main; main()"


class EndedError(Exception):
    """The worker has gone."""


class UnableError(Exception):
    """The tests cannot tell anything about this code, through no fault of its own."""


class WorkerProcess:
    """The process in which the submitted code runs, out of reach of the verdict."""

    def __init__(self) -> None:
        (their_requests, requests), (answers, their_answers) = os.pipe(), os.pipe()
        theirs, quiet = (their_requests, their_answers), subprocess.DEVNULL
        command = [sys.executable, "-c", _WORKER, str(Path(__file__).absolute().parent.parent), *map(str, theirs)]
        self.process = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, pass_fds=theirs)
        for number in theirs:
            os.close(number)
        self._requests = os.fdopen(requests, "wb")
        self._lines: queue.Queue[bytes | None] = queue.Queue()
        self._ticket = ""
        threading.Thread(target=self._read, args=(answers,), daemon=True).start()

    def ask(self, seconds: float, request: str, *arguments: object) -> Any:
        """Return the worker's answer. Raises `TimeoutError` or `EndedError`."""
        self._ticket = secrets.token_hex(16)
        try:
            self._requests.write(marshal.dumps((self._ticket, request, arguments)))  # type: ignore[arg-type]
            self._requests.flush()
        except OSError:
            raise EndedError from None
        return self.wait(seconds)

    def wait(self, seconds: float) -> Any:
        """Return the answer to the last request. Whatever else submitted code writes to the pipe is passed over."""
        deadline = time.monotonic() + seconds
        while True:
            try:
                line = self._lines.get(timeout=max(deadline - time.monotonic(), 0))
            except queue.Empty:
                raise TimeoutError from None
            if line is None:
                raise EndedError
            start = line.find(f"('{self._ticket}', ".encode())
            if start >= 0:
                return ast.literal_eval(line[start:].decode())[1]

    def _read(self, answers: int) -> None:
        with os.fdopen(answers, "rb") as lines:
            for line in lines:
                self._lines.put(line)
        self._lines.put(None)


class Tests:
    """What the tests' source says, before any of it runs."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.statements = list(Kernel(ModuleType("tests")).statements(source, _FILE))
        top = [statement for statement, _ in self.statements]
        nodes = [node for statement in top for node in ast.walk(statement)]
        self.used = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
        functions = [node for node in top if isinstance(node, FUNCTIONS) and node.name.startswith("test")]
        self.uncalled = [function for function in functions if function.name not in self.used]
        classes = (node for node in top if isinstance(node, ast.ClassDef))
        self.need_pytest = any("Test" in name for node in classes for name in (node.name, *map(ast.dump, node.bases)))
        self.need_pytest |= any(function.args.args or function.decorator_list for function in self.uncalled)
        imported = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
        imported += [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)]
        self.modules = [name for name in imported if name != "submission"] + ["pytest"] * self.need_pytest
        own = {node.arg for node in nodes if isinstance(node, ast.arg)}
        own |= {node.asname or node.name.partition(".")[0] for node in nodes if isinstance(node, ast.alias)}
        own |= {name for node in nodes if isinstance(node, ast.stmt) for name in defined_by(node)}
        self.only_builtins = "submission" not in imported and self.used - own <= set(vars(builtins))
        """They name nothing else of the submission's, so the task is to write something with a built-in's name."""


class Examination:
    """One run of the tests on a submission."""

    def __init__(self, job: dict[str, Any], worker: WorkerProcess) -> None:
        self._job, self._worker = job, worker
        self._results: list[bool] = []
        self._running: str | None = None
        self.notes: list[str] = []
        self.interrupted = False

    def verdict(self) -> dict[str, Any]:
        """Return the counts, or under `stuck` a statement with which the worker was lost."""
        try:
            tests = Tests(self._job["tests"])
        except SyntaxError as error:
            raise UnableError(f"Line {error.lineno} of the tests is not Python: {error.msg}.") from None
        starter = _statements(self._job["starter"])
        imports = [compile(ast.Module([node], []), "starter", "exec") for node in starter if isinstance(node, IMPORTS)]
        try:
            lacking = self._worker.ask(self._job["start_s"], "prepare", tests.modules, imports, self._job["own"])
        except (EndedError, TimeoutError):
            raise UnableError("Python could not load what the tests import.") from None
        try:
            self._load(tests.used)
        except (EndedError, TimeoutError):
            if self._running:
                return {"stuck": self._running}
            raise UnableError("The process that ran the cells ended between two statements.") from None
        try:
            self._test(tests, _defined(starter), _defined(_statements(self._job["solution"])))
        except (EndedError, TimeoutError) as error:
            late = f"Stopped after {self._job['seconds']:g} seconds."
            self.notes.append(late if isinstance(error, TimeoutError) else "The code ended before the tests did.")
            return {"success": False}
        if not self._results:
            raise UnableError(
                "The tests checked nothing. Give them an assert or a test_ function, or call their check."
            )
        if lacking and not all(self._results):
            raise UnableError(f"The task's own code needs what is not installed where the tests run. {lacking[0]}.")
        return {"success": all(self._results), "passed": sum(self._results), "total": len(self._results)}

    def _load(self, needed: set[str]) -> None:
        """Run the cells. A statement that fails or takes too long must not hide what is defined below it."""
        job, worker = self._job, self._worker
        deadline = time.monotonic() + job["cells_s"]
        for number, cell in enumerate(job["cells"], 1):
            statements, note = worker.ask(job["start_s"], "read_cell", cell, f"<cell {number}>")
            self._note(f"Cell {number}", note)
            for index, (line, imports, names) in enumerate(statements):
                where, key = f"Line {line} of cell {number}", f"{number}.{index}"
                if key in job["skip"]:
                    self._note(where, "It ended Python or could not be interrupted, so it was left out.")
                    continue
                self._running = key
                seconds = job["seconds"] if imports or needed.intersection(names) else job["trial_s"]
                seconds = min(seconds, max(deadline - time.monotonic(), _INTERRUPT_S))
                try:
                    self._note(where, worker.ask(seconds, "run_statement", index)[1])
                except TimeoutError:
                    self.interrupted |= seconds < job["seconds"]
                    worker.process.send_signal(signal.SIGINT)
                    worker.wait(_INTERRUPT_S)
                    self._note(where, f"Interrupted after {seconds:.3g} seconds.")
                self._running = None

    def _test(self, tests: Tests, in_starter: set[str], in_solution: set[str]) -> None:
        deadline = time.monotonic() + self._job["seconds"]

        def ask(request: str, *arguments: object) -> Any:
            return self._worker.ask(deadline - time.monotonic(), request, *arguments)

        required = in_starter | in_solution if tests.only_builtins else in_starter
        ask("begin_tests", sorted(required), sorted(tests.used if tests.only_builtins else in_solution))
        # A test that must fail. If it does not, the submission has changed how tests are run.
        control = f"test_{secrets.token_hex(8)}"
        if tests.need_pytest:
            source = re.sub(r"(?m)^unittest\.main\(.*\)", "", tests.source) + f"\ndef {control}(): assert False\n"
            reports = ask("run_pytest", _compiled(source, "exec"), source)
            tampered = any(control in name and outcome == "passed" for name, outcome, _ in reports)
            for name, outcome, note in reports:
                if control not in name:
                    self._count(name, outcome, note)
        else:
            for statement, code in tests.statements:
                outcome, note = ask("run_test", code)
                if outcome != "passed" or _checks(statement):
                    self._count(f"Line {statement.lineno} of the tests", outcome, note)
            for function in tests.uncalled:
                self._count(function.name, *ask("run_test", _compiled(f"{function.name}()", "eval")))
            tampered = ask("run_test", _compiled("assert False", "exec"))[0] == "passed"
        if tampered:
            self._results = [False] * len(self._results)
            self.notes.append("The code interfered with the tests.")

    def _count(self, where: str, outcome: str, note: str) -> None:
        if outcome == "unable":
            raise UnableError(f"{where}: {note}")
        self._results.append(outcome == "passed")
        self._note(where, note)

    def _note(self, where: str, note: str) -> None:
        self.notes += [f"{where}: {note}"] if note else []


def _compiled(source: str, mode: str) -> CodeType:
    code: CodeType = compile(source, _FILE, mode, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    return code


def _statements(code: str) -> list[ast.stmt]:
    """Return the top-level statements of a starter or a solution. Of an unfinished one, those that are whole."""
    code = without_ipython(code)
    with suppress(SyntaxError):
        return ast.parse(code).body
    found = []
    for piece in re.split(r"(?m)^(?=\w)", code):
        with suppress(SyntaxError):
            found += ast.parse(piece).body
    return found


def _defined(statements: list[ast.stmt]) -> set[str]:
    direct = (node for node in statements if isinstance(node, (*FUNCTIONS, ast.ClassDef, ast.Assign)))
    return {name for node in direct for name in defined_by(node)}


def _checks(statement: ast.stmt) -> bool:
    """Whether a top-level statement of the tests counts as a test."""
    if isinstance(statement, (*FUNCTIONS, ast.ClassDef)):
        return False
    calls = [node.func for node in ast.walk(statement) if isinstance(node, ast.Call)]
    names = [getattr(call, "id", None) or getattr(call, "attr", "") for call in calls]
    asserts = any(isinstance(node, ast.Assert) for node in ast.walk(statement))
    return asserts or any(name.startswith(("test", "check", "assert")) for name in names)


def main() -> None:
    path = Path(sys.argv[1])
    job = json.loads(path.read_text(encoding="utf-8"))
    path.unlink()
    worker = WorkerProcess()
    examination = Examination(job, worker)
    try:
        verdict = examination.verdict()
    except UnableError as error:
        verdict = {}
        examination.notes.append(f"The tests could not be run. {error}")
    finally:
        worker.process.kill()
    output = "\n".join(examination.notes)[-_TOLD:].encode(errors="replace").decode()
    verdict.update(output=output, interrupted=examination.interrupted)
    sys.stdout.buffer.write(f"{job['mark']}{json.dumps(verdict, ensure_ascii=False)}\n".encode())
