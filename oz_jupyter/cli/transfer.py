"""`oz import`, `oz export` and `oz report`, which bring logs in and write results out."""

from pathlib import Path
from typing import Annotated

import typer

from oz_jupyter.core.errors import OzError

Folder = Annotated[Path, typer.Argument(help="The study's folder.")]
IncludeOption = Annotated[list[str] | None, typer.Option(help="Also practice, bot or excluded. May be repeated.")]


def import_(
    folder: Folder,
    file: Annotated[Path, typer.Argument(help="The log to import.")],
    format: Annotated[str, typer.Option(help="star, realhumaneval or transcript.")] = "transcript",
    dates: Annotated[str | None, typer.Option(help="dmy or mdy for 3/4/2025; hm or ms for 12:30.")] = None,
    timezone: Annotated[
        str | None, typer.Option(help="Of times that name none, such as Europe/Berlin. Default: UTC.")
    ] = None,
    speaker: Annotated[
        list[str] | None, typer.Option(help="NAME=participant, wizard, model or note. May be repeated.")
    ] = None,
    prefix: Annotated[str, typer.Option(help="To put before each id.")] = "",
) -> None:
    """Add another tool's log, or a transcript, to a study. Importing it twice adds nothing."""
    from oz_jupyter.client.study import Study

    if any("=" not in pair for pair in speaker or ()):
        raise OzError('Write --speaker like "Ann=participant".')
    speakers = {name: role for name, _, role in (pair.rpartition("=") for pair in speaker or ())}
    with Study(folder) as study:
        study.import_log(file, format, dates=dates, timezone=timezone, speakers=speakers, prefix=prefix)


def export(
    folder: Folder,
    file: Annotated[Path, typer.Argument(help="Ends in .parquet, .csv, .xlsx or .jsonl, or is a new folder.")],
    frame: Annotated[str, typer.Option(help="Such as turns or blocks, or all for a folder of them.")] = "turns",
    shareable: Annotated[bool, typer.Option("--shareable", help="Replace ids, and mask e-mail addresses.")] = False,
    name: Annotated[list[str] | None, typer.Option(help="A name to mask too. May be repeated.")] = None,
    include: IncludeOption = None,
) -> None:
    """Write one of a study's frames to a file, or all of them to a folder."""
    from oz_jupyter.client.reader import read

    print(f"Wrote {read(folder).export(file, frame, shareable=shareable, names=name or (), include=include or ())}")


def report(
    folder: Folder,
    file: Annotated[Path | None, typer.Argument(help="Ends in .html. Default: named after the study, here.")] = None,
    include: IncludeOption = None,
) -> None:
    """Write a study's report as one HTML file, and a draft of its method section as Markdown."""
    from oz_jupyter.client.reader import read

    written = read(folder).report(file, include=include or ())
    print(f"Wrote {written.html} and {written.method}")
