"""The entry point of the `oz` command, and its list of subcommands."""

import io
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from oz_jupyter.cli.attach import attach
from oz_jupyter.cli.backup import backup, salvage
from oz_jupyter.cli.connect import connect
from oz_jupyter.cli.demo import demo
from oz_jupyter.cli.docs import docs
from oz_jupyter.cli.doctor import doctor
from oz_jupyter.cli.install import install, login
from oz_jupyter.cli.new import new, rehearse
from oz_jupyter.cli.serve import classroom, hub, serve
from oz_jupyter.cli.transfer import export, import_, report
from oz_jupyter.cli.words import words
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.version import VERSION

app = typer.Typer(
    help="Wizard-of-Oz studies in Jupyter.", no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)
_BY_TASK: dict[str, tuple[Callable[..., None], ...]] = {
    "Get started": (demo, new, docs),
    "Set up an agent": (install, login, doctor),
    "Run a study": (rehearse, words, serve, attach, connect),
    "Work with the data": (report, export, import_, backup, salvage),
    "Teach a class": (classroom, hub),
}
for task, commands in _BY_TASK.items():
    for command in commands:
        app.command(command.__name__.removesuffix("_"), rich_help_panel=task)(command)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"oz-jupyter {VERSION}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show Oz's version.")] = False,
) -> None:
    """Declare the options that go before a subcommand."""


def main() -> None:
    """Run the `oz` command. An `OzError` is printed without a traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A console that cannot draw a QR code must not stop the server.
    try:
        app(prog_name="oz")
    except OzError as error:
        sys.exit(f"oz: {error}")
