"""`oz classroom`, which seats a class and writes its handout."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from oz_jupyter.cli.serve import until_stopped
from oz_jupyter.cli.transfer import Folder


def classroom(
    folder: Folder,
    roster: Annotated[Path, typer.Argument(help="A CSV or xlsx file with a column of names.")],
    size: Annotated[int | None, typer.Option(min=2, max=3, help="2 for pairs, 3 for trios. Default: 2.")] = None,
    share: Annotated[bool, typer.Option("--share", help="Let other devices on this network open the links.")] = False,
    handout: Annotated[Path, typer.Option(help="Where to write the links and QR codes to print.")] = Path("seats.html"),
) -> None:
    """Seat a class and write its handout. Unless Jupyter or `oz serve` runs the study, run it until Ctrl+C."""
    from oz_jupyter.client.study import Study
    from oz_jupyter.features.training.messages import Enlist

    with Study(folder) as study:
        seated = study.classroom(roster, size=size)
        if share:
            study.share()
        print(f"Seated {len(seated.seats())} students. Print {seated.handout(handout)}, and cut it up.")
        if sys.stdout.isatty():  # A seat must not end up in a log file.
            print(f"Your board (keep it private): {study._connection.request(Enlist, roster=[]).url}")
        if study._host:
            until_stopped(lambda: print("The class is running. Press Ctrl+C to stop.", flush=True))
