"""The entry point of the `oz` command, and its list of subcommands."""

import io
import sys

import typer

from oz_jupyter.cli.attach import attach
from oz_jupyter.cli.backup import backup, salvage
from oz_jupyter.cli.demo import demo
from oz_jupyter.cli.doctor import doctor
from oz_jupyter.cli.install import install, login
from oz_jupyter.cli.new import new, rehearse
from oz_jupyter.cli.serve import classroom, hub, serve
from oz_jupyter.cli.transfer import export, import_, report
from oz_jupyter.core.errors import OzError

app = typer.Typer(
    help="Wizard-of-Oz studies in Jupyter.", no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)
for command in (demo, new, rehearse, serve, install, login, doctor, attach, classroom, hub):
    app.command()(command)
app.command("import")(import_)
for on_a_log in (export, report, backup, salvage):
    app.command()(on_a_log)


def main() -> None:
    """Run the `oz` command. An `OzError` is printed without a traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A console that cannot draw a QR code must not stop the server.
    try:
        app(prog_name="oz")
    except OzError as error:
        sys.exit(f"oz: {error}")
