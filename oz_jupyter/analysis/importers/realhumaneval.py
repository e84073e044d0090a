"""RealHumanEval's chat file (Mozannar and others 2024): a row for each reply of a model."""

import ast
from datetime import timedelta
from pathlib import Path

from oz_jupyter.analysis.importers.conversation import Conversation, Names
from oz_jupyter.analysis.importers.times import NO_DATE
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.names import Spellings
from oz_jupyter.features.imports.feature import Options
from oz_jupyter.features.telemetry.events import Copied
from oz_jupyter.files.table import read_tables

_COLUMNS = {
    name: (name.replace("_", " "),)
    for name in ("response", "request", "programmer_id", "timestamp", "model", "task_name", "copy_events")
}


def read_realhumaneval(path: Path, options: Options, names: Names) -> list[Conversation]:
    sessions: dict[str, Conversation] = {}
    spellings = Spellings()
    for line, row in (row for table in read_tables(path, _COLUMNS) for row in table.rows):
        if missing := [name for name in _COLUMNS if name not in row]:
            raise OzError(f"{path} is not RealHumanEval's chat file: it has no column {missing[0]}.")
        try:
            name = spellings.of(row["programmer_id"].strip())
            if name not in sessions:
                sessions[name] = Conversation("realhumaneval", name, name, options, names, None)
            _add(sessions[name], row)
        except OzError as error:
            raise OzError(f"Line {line} of {path} cannot be read, so nothing was imported. {error}") from None
    return [conversation.end("completed") for conversation in sessions.values()]


def _add(conversation: Conversation, row: dict[str, str]) -> None:
    """Add a row's message and reply. The row's one time is taken as the message's, so there is no latency."""
    try:
        seconds = float(row["timestamp"])
    except ValueError:
        seconds = -1
    if not 0 <= seconds < 1e9:
        raise OzError("Its timestamp is not a number of seconds.")
    time = NO_DATE + timedelta(seconds=seconds)
    model, history = row["model"].strip() or "model", _listed(row, "request", "content")
    conversation.enter(model, row["task_name"].strip() or None)
    conversation.ask(history[-1] if history else "", time, model)
    conversation.answer(row["response"], None, model=model)
    for text in _listed(row, "copy_events", "copied"):
        copied = Copied(client_time=time, view="0", place="chat", text=text)
        conversation.add(copied, None, "participant", conversation.turns)


def _listed(row: dict[str, str], column: str, key: str) -> list[str]:
    """Return one key's values from a cell that holds a list of dicts, written in Python and not in JSON."""
    try:
        return [str(entry[key]) for entry in ast.literal_eval(row[column].strip() or "[]")]
    except (ValueError, SyntaxError, TypeError, KeyError, OverflowError, RecursionError, MemoryError):
        raise OzError(f"Its {column} is not a list of dicts, each with {key!r}.") from None
