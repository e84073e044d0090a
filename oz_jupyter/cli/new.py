"""`oz new` and `oz rehearse`, which start a study from a template and try it with scripted participants."""

import shlex
import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer

from oz_jupyter.cli.transfer import Folder
from oz_jupyter.core.errors import OzError
from oz_jupyter.files.design import STUDY_FILE, folder_path, read_design
from oz_jupyter.files.templates import NOTEBOOK, TEMPLATES, create_study

_CHOICES = " ".join(f"{name}: {about}." for name, about in TEMPLATES.items())


def new(
    folder: Annotated[Path, typer.Argument(help="The study's folder, which is made if it is missing.")],
    template: Annotated[str, typer.Option("--template", "-t", help=_CHOICES)] = "wizard",
) -> None:
    """Start a study from a template, with a notebook that runs it. It never writes over your files."""
    path = folder_path(folder)
    files = create_study(path, template)
    # After `make demo`, oz is not on the PATH.
    oz, lab = ("oz", "jupyter lab") if shutil.which("oz") else (_by_python("oz_jupyter"), _by_python("jupyterlab"))
    print(f"Made {folder}, with {len(files)} files: {TEMPLATES[template]}.")
    print(f"1. Edit {folder / STUDY_FILE}" + (", consent.md and debrief.md" if "consent.md" in files else ""))
    print(f"2. Check it: {oz} rehearse {shlex.quote(str(folder))}")
    print(f"3. Run it from its notebook: {lab} {shlex.quote(str(folder / NOTEBOOK))}")


def _by_python(module: str) -> str:
    return shlex.join([sys.executable, "-m", module])


def rehearse(
    folder: Folder,
    participants: Annotated[
        int | None, typer.Option("--participants", "-n", min=1, help="Default: enough for every condition and task.")
    ] = None,
) -> None:
    """Run the whole study with scripted participants and a scripted operator, and report what would have broken."""
    from oz_jupyter.client.study import Study

    folder = folder_path(folder)
    if not read_design(folder).version:
        raise OzError(f"{folder} has no {STUDY_FILE} to rehearse. Make one with `oz new FOLDER`.")
    with Study(folder) as study:
        findings = study.rehearse(participants)
    if (findings.severity == "broken").any():
        raise typer.Exit(1)
