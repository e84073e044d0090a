"""`oz doctor`, which checks that a session can run on this computer."""

import textwrap
from pathlib import Path
from typing import Annotated

import typer

_MARKS = {"ok": ("ok  ", "green"), "note": ("note", None), "warning": ("WARN", "yellow"), "failure": ("FAIL", "red")}


def doctor(
    folder: Annotated[Path | None, typer.Argument(help="A study, to try its backends.", show_default=False)] = None,
) -> None:
    """Check that a session can run here, with one real turn on each backend. A study's log is left as it is."""
    from oz_jupyter.cli.checks import examine

    failures = 0
    for result in examine(folder):
        mark, colour = _MARKS[result.status]
        # A model's reply or a program's last output must not steer this terminal.
        detail = "".join(
            character if character.isprintable() or character == "\n" else "?"
            for character in f"{result.what}: {result.detail}"
        )
        typer.echo(f"{typer.style(mark, fg=colour)}  {textwrap.indent(detail, ' ' * 6).lstrip()}")
        failures += result.status == "failure"
    typer.echo(f"\n{failures} to put right." if failures else "\nNothing is in the way.")
    raise typer.Exit(1 if failures else 0)
