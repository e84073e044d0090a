"""`oz report`, which writes a study's report."""

from pathlib import Path
from typing import Annotated

import typer

from oz_jupyter.cli.transfer import Folder, IncludeOption


def report(
    folder: Folder,
    file: Annotated[Path | None, typer.Argument(help="Ends in .html. Default: named after the study, here.")] = None,
    include: IncludeOption = None,
) -> None:
    """Write a study's report as one HTML file, and a draft of its method section as Markdown."""
    from oz_jupyter.client.reader import read

    written = read(folder).report(file, include=include or ())
    print(f"Wrote {written.html} and {written.method}")
