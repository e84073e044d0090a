"""`oz docs`, which opens the manual."""

import webbrowser
from typing import Annotated

import typer

from oz_jupyter.files.manual import page_path

_HELP = "A page, such as settings, commands, python or frames. Default: the contents."


def docs(page: Annotated[str | None, typer.Argument(help=_HELP, show_default=False)] = None) -> None:
    """Open the manual in your browser. It needs no network."""
    address = page_path(page).as_uri()
    print(f"The manual is at {address}", flush=True)
    webbrowser.open(address)
