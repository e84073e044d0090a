"""Reads what a study file names: texts, tasks and the list of participants."""

import ast
import json
import re
import textwrap
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import JsonValue

from oz_jupyter.core.errors import OzError, at
from oz_jupyter.core.names import Spellings, name_key
from oz_jupyter.core.record import build
from oz_jupyter.core.settings.backend import RawConfig
from oz_jupyter.core.settings.design import Material
from oz_jupyter.core.written import listed
from oz_jupyter.features.procedure.design.tasks import TASK_SETTINGS, Task
from oz_jupyter.files.materials import Materials
from oz_jupyter.files.paths import LOG_FILE, SESSIONS_FOLDER
from oz_jupyter.files.table import TableRow, plain_heading, read_list, read_table
from oz_jupyter.files.text import read_text

_TASK_COLUMNS = {
    "name": ("name", "task name", "task id", "id", "task"),
    "prompt": ("prompt", "task prompt", "task description", "description", "instructions"),
    "code": ("code", "starter", "starter code", "starting code", "function signature"),
    "tests": ("hidden tests", "hidden test", "tests hidden", "tests", "test", "unit test", "unit tests", "test code"),
    "solution": ("solution", "solution code", "reference solution", "model solution", "canonical solution"),
    "minutes": tuple(
        f"{what}{unit}"
        for what in ("", "time limit ", "time limit in ", "limit ", "time ", "duration ")
        for unit in ("minutes", "mins", "min")
    ),
}
# A heading with one of these words may mean that column, so it is never passed over in silence.
_TASK_WORDS = {
    "prompt": "prompts?|descriptions?|instructions?|questions?|problem|statement",
    "code": "code|starter|stub|skeleton|template|signature",
    "tests": "tests?|testcases?|unittests?|asserts?|assertions?|checks",
    "solution": "solutions?",
    "minutes": "time|timelimit|limit|timeout|duration|deadline|minutes?|mins?|seconds|secs?",
}
_PEOPLE_COLUMNS = {
    "id": ("participant", "participant id", "id", "pid", "participants", "subject id", "subject", "subjects")
}
_MOST_FILES = 500


class TaskLoader:
    """Reads the texts, tasks and participants that `study.toml` names, and keeps answers out of tasks' files."""

    def __init__(self, folder: Path, materials: Materials) -> None:
        self._folder = folder
        self._materials = materials
        self._shown: set[Path] = set()
        self._hidden: set[Path] = set()

    def text(self, file: str) -> str:
        with _reading():
            path = self._path(file)
            if path.suffix.lower() in (".doc", ".docx", ".pdf", ".rtf", ".odt"):
                raise OzError(f"Save {path} as plain text or Markdown.")
            return read_text(path)

    def participants(self, file: str) -> list[str]:
        with _reading():
            ids = [row["id"] for row in read_table(self._path(file), _PEOPLE_COLUMNS)]
        ids = ids[:-1] if ids and name_key(ids[-1]).rstrip(":") == "total" else ids
        if not ids:
            raise OzError(f"{self._path(file)} has no id under its heading.")
        return list(dict.fromkeys(map(Spellings().of, ids)))

    def tasks(self, file_or_folder: str) -> list[Task]:
        with _reading():
            path = self._path(file_or_folder)
            tasks = list(self._from_notebooks(path) if path.is_dir() else self._from_table(path))
        names = list(map(Spellings().of, (task.name for task in tasks)))
        if not names:
            raise OzError(f"{path} has no {'notebook' if path.is_dir() else 'task under its headings'}.")
        for name, count in Counter(names).items():
            if count > 1:
                raise OzError(f"{path} has two tasks named {name!r}. Rename one.")
        return tasks

    def task(self, name: str, written: RawConfig, base: Task | None) -> Task:
        values: dict[str, object] = {**dict(base or {}), "name": name}
        values |= {key: written[key] for key in written.keys() & {"minutes"}}
        values["settings"] = (base.settings if base else {}) | {
            key: written[key] for key in TASK_SETTINGS if key in written
        }
        for key in written.keys() & {"prompt", "code"}:
            with at(key):
                values[key] = self._inline(key, written[key])
        secrets, home = list(base.secrets if base else ()), None
        if "code" in written and "notebook" in written:
            raise OzError("A task starts from either code or a notebook. Remove one.")
        for key in ("tests", "solution"):
            with at(key), _reading():
                if key in written:
                    path = self._secret(self._path(written[key]))
                    if key == "solution" and path.is_dir():
                        files = (
                            file for file in sorted(path.rglob("*")) if file.is_file() and not _clutter(file, path)
                        )
                        values["solution_files"] = {
                            file.relative_to(path).as_posix(): read_text(file) for file in files
                        }
                    else:
                        values[key] = _code_of(_cells(path)) if path.suffix == ".ipynb" else read_text(path)
                    secrets.append(str(written[key]))
        with at("notebook"), _reading():
            if "notebook" in written:
                path = self._show(self._path(written["notebook"]))
                home, values["code"] = path.parent, _starter_of(_cells(path), str(values.get("prompt", "")))
                values["notebook"] = self._materials.of_bytes(f"{path.stem}.ipynb", read_text(path).encode())
            elif "code" in written:
                values["notebook"] = None
        with at("files"), _reading():
            if "files" in written:
                values["files"] = self._files([self._path(file) for file in listed(written["files"])], home)
        with _reading():
            return self._finished(build(Task, values | {"secrets": secrets}))

    def _inline(self, key: str, given: JsonValue) -> JsonValue:
        if isinstance(given, dict) and given.keys() == {"file"}:
            return self.text(str(given["file"]))
        if isinstance(given, str) and re.fullmatch(r"[\w/\\.-]+\.(md|txt|py|ipynb)", given.strip()):
            cure = f'notebook = "{given}"' if given.endswith(".ipynb") else f'{key} = {{file = "{given}"}}'
            raise OzError(f"People would be shown just those words. To use the file, write {cure}.")
        return given

    def _finished(self, task: Task) -> Task:
        try:
            ast.parse(task.tests or "")
        except (SyntaxError, ValueError) as error:
            with at("tests"):
                raise OzError(f"The tests of the task {task.name!r} are not Python: {error}.") from None
        except (MemoryError, RecursionError):
            with at("tests"):
                raise OzError(f"The tests of the task {task.name!r} are nested too deeply for Python.") from None
        if task.notebook is None and (task.code or ((task.tests or task.files) and "project" not in task.settings)):
            notebook = self._materials.of_bytes("task.ipynb", notebook_of(task.code).encode())
            task = task.model_copy(update={"notebook": notebook})
        names = [name_key(material.name) for material in task.materials]
        for name in names:
            if names.count(name) > 1:
                raise OzError(f"Two files of the task {task.name!r} would both be named {name}. Rename one.")
        return task

    def _from_table(self, path: Path) -> Iterator[Task]:
        for line, cells in _task_rows(self._secret(path)):
            row = {key: cell.strip() for key, cell in cells.items()}
            if not row["name"]:
                raise OzError(f"The task on line {line} of {path} has no name. Give it one, or remove the line.")
            values: dict[str, object] = {key: cell for key, cell in row.items() if cell}
            values["name"] = unicodedata.normalize("NFC", row["name"])
            try:
                values["minutes"] = float(row["minutes"].replace(",", ".")) if row.get("minutes") else None
            except ValueError:
                raise OzError(f"In {path}, the minutes of {row['name']!r} are not a number.") from None
            if not (row.get("prompt") or row.get("code")):
                raise OzError(f"In {path}, the task {row['name']!r} has nothing in a column headed prompt or code.")
            try:
                task = self._finished(build(Task, values | {"secrets": [self._named(path)]}))
            except OzError as error:
                raise OzError(f"Line {line} of {path}: {error}") from None
            yield task

    def _from_notebooks(self, folder: Path) -> Iterator[Task]:
        for path in sorted(folder.glob("[!.]*.ipynb")):
            if path.stem.startswith(("solution_", "test_")):
                continue
            beside = {
                key: self._named(found)
                for key, prefix in (("tests", "test"), ("solution", "solution"))
                for suffix in ("ipynb", "py")
                if (found := folder / f"{prefix}_{path.stem}.{suffix}").exists()
            }
            beside |= {"files": self._named(data)} if (data := folder / path.stem).is_dir() else {}
            prompt = next((source for kind, source in _cells(path)[:1] if kind == "markdown"), "")
            yield self.task(path.stem, {"notebook": self._named(path), "prompt": prompt, **beside}, None)

    def _files(self, paths: list[Path], home: Path | None) -> list[Material]:
        """Return a task's files. Each keeps its place beside the notebook, so that the notebook's paths still work."""
        files: dict[str, Path] = {}
        for path in paths:
            root = home if home and path.is_relative_to(home) else path.parent
            inside = (child for child in sorted(path.rglob("*")) if child.is_file() and not _clutter(child, path))
            for file in inside if path.is_dir() else [path]:
                if (other := files.setdefault(name := file.relative_to(root).as_posix(), file)) != file:
                    raise OzError(f"{other} and {file} would both be named {name}. Rename one, or list their folders.")
        for path in set(files.values()) - set(paths):
            if path.name.startswith(("solution_", "test_")) and path.suffix in (".py", ".ipynb"):
                raise OzError(f"{path} looks like an answer, and its folder is in files. Move it, or list it by name.")
        if len(files) > _MOST_FILES:
            raise OzError(f"That is {len(files)} files, and a task may have {_MOST_FILES}. Name fewer.")
        return [self._materials.of_file(name, self._show(path)) for name, path in files.items()]

    def _show(self, path: Path) -> Path:
        real = path.resolve()
        own = real.parent == self._folder and real.name.startswith(("study.toml", LOG_FILE))
        if own or real.is_relative_to(self._folder / SESSIONS_FOLDER):
            raise OzError(f"{path} is the study's own, which no participant may get. Keep a task's files in a folder.")
        self._shown.add(real)
        return self._apart(path)

    def _secret(self, path: Path) -> Path:
        self._hidden.add(path.resolve())
        return self._apart(path)

    def _apart(self, path: Path) -> Path:
        if path.resolve() in self._shown & self._hidden:
            raise OzError(
                f"{path} holds tests or a solution, and would be given to participants. Keep it out of files."
            )
        return path

    def _path(self, written: JsonValue) -> Path:
        if not isinstance(written, str) or not written.strip() or not written.isprintable():
            raise OzError('That is the path of a file, starting from the study\'s folder, such as "tasks/sort.py".')
        path = self._folder / Path(written.replace("\\", "/")).expanduser()
        return path.resolve() if ".." in path.parts else path

    def _named(self, path: Path) -> str:
        return (path.relative_to(self._folder) if path.is_relative_to(self._folder) else path).as_posix()


def _task_rows(path: Path) -> Iterator[TableRow]:
    for table in read_list(path, _TASK_COLUMNS):
        for column, words in _TASK_WORDS.items():
            if column not in table.columns:
                table.refuse_unread(words, f"If it holds each task's {column}, head it {column!r}.")
        for heading in table.unread:
            if plain_heading(heading) in (*_TASK_COLUMNS["tests"], *_TASK_COLUMNS["minutes"]):
                raise OzError(f"{table.title} has a column headed {heading!r} and another like it. Keep one.")
        yield from table.rows


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OzError(f"Cannot read {error.filename}: {error.strerror}. Paths start from the study's folder.") from None
    except RuntimeError as error:  # An unknown ~user, or a loop of links.
        raise OzError(f"Cannot find that file: {error}") from None


def _clutter(path: Path, root: Path) -> bool:
    return any(part.startswith((".", "__pycache__", "~$")) for part in path.relative_to(root).parts)


def _cells(path: Path) -> list[tuple[str, str]]:
    """Return the type and source of each cell of a notebook."""
    # nbformat takes more code than this, and refuses a notebook that a script wrote without metadata or a version.
    try:
        cells = [(str(cell["cell_type"]), "".join(cell["source"])) for cell in json.loads(read_text(path))["cells"]]
        "".join(source for _, source in cells).encode()  # JSON can spell half of a character.
    except (ValueError, KeyError, TypeError, RecursionError):
        raise OzError(f"{path} is not a notebook that can be read. Open it in Jupyter, and save it again.") from None
    return cells


def _code_of(cells: list[tuple[str, str]]) -> str:
    return "\n\n".join(source for kind, source in cells if kind == "code" and source.strip())


def _starter_of(cells: list[tuple[str, str]], prompt: str) -> str:
    """Return a notebook as one program for the page's editor, with its Markdown cells as comments in their places."""
    pieces = []
    for kind, source in cells:
        if kind == "code":
            pieces.append(source)
        elif kind == "markdown" and source.strip() != prompt.strip():
            lines = (textwrap.wrap(line, 86, break_long_words=False) or [""] for line in source.strip().splitlines())
            pieces.append("\n".join(f"# {line}".rstrip() for wrapped in lines for line in wrapped))
    return "\n\n".join(filter(str.strip, pieces))


def notebook_of(code: str, prompt: str = "") -> str:
    """Return the JSON of a notebook with one code cell, under the prompt if there is one."""
    # Not nbformat's writer: logs name this file by its hash, so its bytes must never change.
    unrun: dict[str, object] = {"metadata": {}, "outputs": [], "execution_count": None}
    cells = [{"cell_type": "markdown", "id": "prompt", "source": prompt, "metadata": {}}] if prompt else []
    start = {"cell_type": "code", "id": "start", "source": code, **unrun}
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    return json.dumps({"cells": [*cells, start], "metadata": kernel, "nbformat": 4, "nbformat_minor": 5})
