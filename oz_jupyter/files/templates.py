"""Makes a new study's files from a template."""

import json
import tomllib
from pathlib import Path

from oz_jupyter.core.errors import OzError, unknown
from oz_jupyter.files.design import STUDY_FILE
from oz_jupyter.files.study_schema import study_schema
from oz_jupyter.files.task_loader import notebook_of

TEMPLATES = {
    "wizard": "a wizard against a reviewed agent against an automatic one",
    "iterative": "automatic against iterative assistance",
    "pilot": "a product pilot, by one open link",
    "blank": "a plain chat, with examples to uncomment",
}
SCHEMA_FILE = "study.schema.json"
_SOURCES = Path(__file__).parent.parent / "templates"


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
            (folder / name).write_text(text, encoding="utf-8")
    except OSError as error:
        raise OzError(f"Cannot write {error.filename}: {error.strerror}. Name another folder.") from None
    return list(files)


def _files(template: str) -> dict[str, str]:
    study = _source(f"{template}.toml")
    design = tomllib.loads(study).get("design", {})
    files = {SCHEMA_FILE: json.dumps(study_schema(), indent=1) + "\n"}
    files |= {f"{key}.md": _source(f"{key}.md") for key in ("consent", "debrief") if key in design}
    tasks = tomllib.loads(_source("tasks.toml")) if "tasks_from" in design else {}
    for name, task in tasks.items():
        if name in (*design.get("tasks", tasks), design["practice"]):
            files[f"tasks/{name}.ipynb"] = notebook_of(task["code"], task["prompt"])
            files |= {f"tasks/test_{name}.py": task["tests"], f"tasks/solution_{name}.py": task["solution"]}
    # Last, so that a folder which has it has the rest.
    return files | {STUDY_FILE: f"#:schema ./{SCHEMA_FILE}\n{study}"}


def _source(name: str) -> str:
    return (_SOURCES / name).read_text(encoding="utf-8")
