"""Runs a notebook's cells in order, and prints only what the last one shows."""

from __future__ import annotations

import ast
import builtins
import json
import os
import sys
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any

from .cells import Kernel


def main() -> None:
    """Run the cells in the JSON file that the first argument names. Exits with 1 if the last one fails."""
    *earlier, last = json.loads(Path(sys.argv.pop(1)).read_text(encoding="utf-8"))
    sys.path[0] = str(Path.cwd())
    module = sys.modules["__main__"] = ModuleType("__main__")
    kernel, failures = Kernel(module), []
    vars(builtins)["display"] = lambda *values, **options: print(*map(repr, values), sep="\n")
    output = os.dup(1)
    _print_to(os.open(os.devnull, os.O_WRONLY))
    for number, cell in enumerate(earlier, 1):
        try:
            _run(kernel, cell, f"code cell {number}", vars(module))
        except (Exception, SystemExit) as error:  # A notebook goes on after a cell has failed.
            failures.append(f"[Code cell {number} failed first: {type(error).__name__}: {error}]\n")
    _print_to(output)
    print(*failures, sep="", end="")
    try:
        _run(kernel, last, "this cell", vars(module))
    except Exception as error:
        trace = error.__traceback__
        while trace and trace.tb_frame.f_code.co_filename != "this cell":
            trace = trace.tb_next
        traceback.print_exception(type(error), error, trace)
        sys.exit(1)


def _print_to(descriptor: int) -> None:
    for stream in (1, 2):
        os.dup2(descriptor, stream)


def _run(kernel: Kernel, cell: str, name: str, names: dict[str, Any]) -> None:
    statements = list(kernel.statements(cell, name))
    for statement, code in statements:
        shown = statement is statements[-1][0] and isinstance(statement, ast.Expr) and not cell.rstrip().endswith(";")
        if shown:
            flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
            kernel.run(compile(ast.Interactive([statement]), name, "single", flags, dont_inherit=True), names)
        else:
            kernel.run(code, names)
