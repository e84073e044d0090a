"""`oz rehearse`, which runs a study with scripted participants."""

from pathlib import Path
from typing import Annotated

import typer

from oz_jupyter.core.errors import OzError


def rehearse(
    folder: Annotated[Path, typer.Argument(help="The study's folder.")],
    participants: Annotated[
        int | None, typer.Option("--participants", "-n", min=1, help="Default: enough for every condition and task.")
    ] = None,
) -> None:
    """Run the whole study with scripted participants and a scripted operator, and report what would have broken."""
    from oz_jupyter.client.study import Study
    from oz_jupyter.files.design import STUDY_FILE, folder_path, read_design

    folder = folder_path(folder)
    if not read_design(folder).version:
        raise OzError(f"{folder} has no {STUDY_FILE} to rehearse. Make one with `oz new FOLDER`.")
    with Study(folder) as study:
        findings = study.rehearse(participants)
    if (findings.severity == "broken").any():
        raise typer.Exit(1)
