"""The child process in which a researcher's tools run: a line of JSON in for each call, and one out."""

import asyncio
import inspect
import json
import os
import re
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from queue import SimpleQueue
from types import ModuleType
from typing import TextIO

from pydantic import JsonValue, PydanticUserError, TypeAdapter, ValidationError
from pydantic_core import to_json

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.tools import READ_ONLY, Tool
from oz_jupyter.files.text import read_text

_LONGEST_RESULT = 50_000
Function = Callable[..., object]


def load(path: Path) -> dict[str, Function]:
    """Return the functions that the file itself defines, apart from those that start with an underscore."""
    sys.path.insert(0, str(path.parent))
    module = ModuleType("oz_tools")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    exec(compile(read_text(path), str(path), "exec"), vars(module))
    public = {name: value for name, value in vars(module).items() if not name.startswith("_")}
    own = {name: value for name, value in public.items() if getattr(value, "__module__", None) == module.__name__}
    return {name: value for name, value in own.items() if callable(value) and not inspect.isclass(value)}


def describe(name: str, function: Function) -> Tool:
    """Return a function as a tool that a model can call."""
    if not re.fullmatch(r"[A-Za-z0-9_]{1,50}", name):
        raise OzError(f"Model APIs do not take the name {name}. Use at most 50 letters from A to Z, digits and _.")
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise OzError(f"{name} takes {parameter}, but a tool gets each argument by its own name.")
        if not re.fullmatch(r"[A-Za-z0-9_]{1,64}", parameter.name):
            raise OzError(
                f"Model APIs do not take the argument {parameter.name} of {name}. "
                "Use at most 64 letters from A to Z, digits and _."
            )
    try:
        schema = TypeAdapter(inspect.unwrap(function)).json_schema()
    except (PydanticUserError, NameError) as error:
        cause = str(error).partition("\n")[0].partition(". ")[0]
        raise OzError(
            f"A model cannot write an argument of {name}. {cause}. Use str, int, float, bool, list or dict."
        ) from None
    marked = bool(getattr(function, READ_ONLY, False))
    return Tool(name=name, description=inspect.getdoc(function) or "", parameters=schema, read_only=marked)


def call(function: Function, arguments: dict[str, JsonValue]) -> str:
    """Return a function's result as text, after checking the arguments against its annotations."""

    def forward(*args: object, **kwargs: object) -> object:
        result = function(*args, **kwargs)
        return asyncio.run(result) if inspect.iscoroutine(result) else result

    bare = inspect.unwrap(function)
    forward.__signature__ = inspect.signature(bare, eval_str=True)  # type: ignore[attr-defined]
    forward.__annotations__ = inspect.get_annotations(bare, eval_str=True)
    result = TypeAdapter[object](forward).validate_python(arguments)  # type: ignore[arg-type]
    text = result if isinstance(result, str) else to_json(result, fallback=_plain, inf_nan_mode="null").decode()
    if len(text) <= _LONGEST_RESULT:
        return text
    kept = _LONGEST_RESULT - 50  # The note counts too: Claude Code shows only the start of a longer result.
    return f"{text[:kept]}\n[{len(text) - kept:,} more characters were cut]"


def _plain(value: object) -> object:
    """Return a value of pandas or NumPy as plain lists and dicts."""
    if to_json := getattr(value, "to_json", None):
        if hasattr(value, "columns") and any(value.index.names):  # type: ignore[attr-defined]
            to_json = value.reset_index().to_json  # type: ignore[attr-defined]
        return json.loads(to_json(orient="records" if hasattr(value, "columns") else "index", date_format="iso"))
    return tolist() if (tolist := getattr(value, "tolist", None)) else str(value)


def _explain(error: BaseException, path: Path | None) -> str:
    if isinstance(error, OzError):
        return str(error)
    if isinstance(error, ValidationError):
        return "Bad arguments. " + " ".join(
            f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}." for problem in error.errors()
        )
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
    return f"{type(error).__name__}: {error}" + (f" (line {lines[-1]})" if lines else "")


def _listen(requests: TextIO, calls: SimpleQueue[str]) -> None:
    for line in requests:
        calls.put(line)
    # Oz has gone. A tool that hangs must not outlive it, and nor must what the tool started.
    if hasattr(os, "killpg") and os.getpgrp() == os.getpid():
        os.killpg(0, signal.SIGKILL)
    os._exit(0)


def main(path: Path) -> None:
    # The pipes are ours alone, so that a print() or an input() in a tool does not get in the way.
    requests, answers = os.fdopen(os.dup(0), encoding="utf-8"), os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    def answer(**fields: JsonValue) -> None:
        print(json.dumps(fields), file=answers, flush=True)

    calls: SimpleQueue[str] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, calls), daemon=True).start()
    try:
        functions = load(path)
        answer(tools=[describe(name, function).model_dump(mode="json") for name, function in functions.items()])
    except (Exception, SystemExit) as error:  # The researcher's code, which can raise anything.
        answer(error=_explain(error, path))
        return
    # On the thread that loaded the file, as an sqlite3 connection that was opened there needs.
    while request := json.loads(calls.get()):
        try:
            answer(output=call(functions[request["name"]], request["input"]))
        except Exception as error:  # As above.
            answer(error=_explain(error, None))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
