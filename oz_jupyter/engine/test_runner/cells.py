"""Compiles and runs a notebook's cells as IPython would, one statement at a time."""

from __future__ import annotations
import __future__

import ast
import builtins
import inspect
import linecache
import re
from contextlib import suppress
from types import CodeType, ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop
    from collections.abc import Iterator

# Submitted code may replace a built-in, so this module keeps its own.
__builtins__ = dict(vars(builtins))  # type: ignore[assignment]

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
IMPORTS = (ast.Import, ast.ImportFrom)
_IPYTHONS_LINE = re.compile(r"([ \t]*)(?:(?:[\w, ]+=[ \t]*)?[%!](?![ =]).*|!.*|\?+[\w.]+|[\w.]+\?+)[ \t]*")


class Kernel:
    """What lasts from cell to cell: the names, the event loop and the `__future__` imports."""

    def __init__(self, module: ModuleType) -> None:
        self._module = module
        self._flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        self._loop: AbstractEventLoop | None = None
        self._shell: Any = None
        vars(builtins).update(display=lambda *shown, **options: None, get_ipython=self._ipython)

    def statements(self, cell: str, name: str) -> Iterator[tuple[ast.stmt, CodeType]]:
        """Yield each top-level statement with its code. Raises `SyntaxError` if IPython could not run the cell."""
        source = self._as_python(cell)
        linecache.cache[name] = (len(source), None, source.splitlines(True), name)
        for statement in ast.parse(source, name).body:
            code = compile(ast.Module([statement], []), name, "exec", self._flags, dont_inherit=True)
            self._flags |= code.co_flags & __future__.annotations.compiler_flag
            yield statement, code

    def run(self, code: CodeType, names: dict[str, Any]) -> None:
        """Run compiled code, and wait for whatever it awaits."""
        result = eval(code, names)
        if inspect.iscoroutine(result):
            self.wait(result)

    def wait(self, coroutine: Any) -> None:
        """Run a coroutine on the loop that all cells share."""
        import asyncio

        self._loop = self._loop or asyncio.new_event_loop()
        task = self._loop.create_task(coroutine)
        try:
            self._loop.run_until_complete(task)
        finally:
            task.cancel()

    def _as_python(self, cell: str) -> str:
        with suppress(SyntaxError):
            ast.parse(cell)
            return cell
        with suppress(ImportError, SyntaxError):
            source: str = self._ipython().transform_cell(cell)
            ast.parse(source)
            return source
        return without_ipython(cell)

    def _ipython(self) -> Any:
        """Return IPython's shell. It takes a second to load, and most code never needs it."""
        if self._shell is None:
            from IPython.core.interactiveshell import InteractiveShell
            from traitlets.config import Config

            config = Config({"HistoryManager": {"enabled": False}})
            self._shell = InteractiveShell.instance(user_module=self._module, config=config)
        return self._shell


def without_ipython(cell: str) -> str:
    """Return a cell with `pass` in place of IPython's own lines. What `%time` times is kept."""
    with suppress(SyntaxError, ValueError):
        ast.parse(cell)
        return cell
    kept, own = [], ""
    for line in re.sub(r"(?m)^([ \t]*(?:[\w, ]+=[ \t]*)?)%time[ \t]+", r"\1", cell).split("\n"):
        found = _IPYTHONS_LINE.fullmatch(line)
        kept.append("" if own else f"{found[1]}pass" if found else line)
        own = own + line if own or found else ""
        unclosed = sum(map(own.count, "([{")) > sum(map(own.count, ")]}"))
        own = own if unclosed or own.endswith("\\") else ""
    return "\n".join(kept)


def defined_by(statement: ast.stmt) -> set[str]:
    """Return the names that a top-level statement defines or assigns, without those that it imports."""
    if isinstance(statement, (*FUNCTIONS, ast.ClassDef)):
        return {statement.name}
    names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


class Originals:
    """The functions and classes of some modules, as they were before submitted code could replace them."""

    def __init__(self, modules: list[ModuleType]) -> None:
        classes = [value for module in modules for value in vars(module).values() if isinstance(value, type)]
        self._saved = [
            (owner, name, value)
            for owner in (*modules, *classes)
            for name, value in vars(owner).items()
            if callable(value)
        ]

    def restore(self) -> None:
        for owner, name, value in self._saved:
            if vars(owner).get(name) is not value:
                with suppress(AttributeError, TypeError):
                    setattr(owner, name, value)
