"""Makes a new study's files from a template."""

import json
import tomllib
from pathlib import Path

from oz_jupyter.core.errors import OzError, unknown
from oz_jupyter.files.design import STUDY_FILE
from oz_jupyter.files.study_schema import study_schema
from oz_jupyter.files.task_loader import notebook_of
from oz_jupyter.files.template_changes import SOURCES, prepared_files

TEMPLATES = {
    "wizard": "a wizard against a reviewed agent against an automatic one",
    "iterative": "automatic against iterative assistance",
    "factorial": "two factors crossed, with a notebook that ends in an APA table",
    "app": "asking for changes to a small web app, and watching it change",
    "agent": "a coding agent on a repository with failing tests, which asks first or acts alone",
    "board": "an assistant inside a web app of your own, here a to-do board",
    "voice": "a voice assistant played by a wizard, with think-aloud recording",
    "pilot": "a product pilot, by one open link",
    "blank": "a plain chat, with examples to uncomment",
}
SCHEMA_FILE = "study.schema.json"
NOTEBOOK = "study.ipynb"
_PREPARED = {"app": {"app": "changes"}, "agent": {"cart": "changes/cart", "library": "changes/library"}}
"""For a template, the folder of prepared changes for each of its projects."""


def create_study(folder: Path, template: str) -> list[str]:
    """Write a template's files, and return their names. If any of them exists, none is written."""
    if template not in TEMPLATES:
        raise unknown("template", template, TEMPLATES)
    files = _files(template)
    try:
        for name in files:
            if name != SCHEMA_FILE and (folder / name).exists():
                raise OzError(f"{folder / name} exists already, so nothing was written. Name a new folder.")
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8", newline="\n")
    except OSError as error:
        raise OzError(f"Cannot write {error.filename}: {error.strerror}. Name another folder.") from None
    return list(files)


def _files(template: str) -> dict[str, str]:
    study = _source(f"{template}.toml")
    design = tomllib.loads(study).get("design", {})
    files = {SCHEMA_FILE: json.dumps(study_schema(), indent=1) + "\n", NOTEBOOK: _source(NOTEBOOK)}
    files |= {f"{key}.md": _source(f"{key}.md") for key in ("consent", "debrief") if key in design}
    tasks = tomllib.loads(_source("tasks.toml")) if "tasks_from" in design else {}
    for name, task in tasks.items():
        if name in (*design.get("tasks", tasks), design["practice"]):
            files[f"tasks/{name}.ipynb"] = notebook_of(task["code"], task["prompt"])
            files |= {f"tasks/test_{name}.py": task["tests"], f"tasks/solution_{name}.py": task["solution"]}
    files |= folder_files(template)
    for project, prepared in _PREPARED.get(template, {}).items():
        files |= prepared_files(files, project, prepared)
    # Last, so that a folder which has it has the rest.
    return files | {STUDY_FILE: f"#:schema ./{SCHEMA_FILE}\n{study}"}


def folder_files(template: str) -> dict[str, str]:
    """Return the files that a template has beside its study file, such as its projects."""
    paths = sorted(path for path in (SOURCES / template).rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(SOURCES / template).as_posix(): path.read_text(encoding="utf-8") for path in paths}


def _source(name: str) -> str:
    return (SOURCES / name).read_text(encoding="utf-8")
