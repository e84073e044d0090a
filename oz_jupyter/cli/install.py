"""`oz install`, which installs a harness."""

from typing import Annotated

import typer

_HELP = "Any of pi, claude and codex. Add @1.2.3 or @latest to use a version that Oz was not tested with."


def install(harnesses: Annotated[list[str], typer.Argument(help=_HELP, show_default=False)]) -> None:
    """Install the tested version of a harness, for Oz alone."""
    from oz_jupyter.backends.harness.install import install as install_version
    from oz_jupyter.backends.harness.releases import find_version
    from oz_jupyter.runner.tmux import TmuxError, find_tmux

    for release, wanted in [find_version(written) for written in harnesses]:
        if release.has(wanted):
            typer.echo(f"{release.title} {wanted} is already installed")
        release.choose(install_version(release, wanted, typer.echo))
        if release.chosen != release.version:
            typer.echo(
                f"Warning: new agents will use {release.title} {release.chosen}, and Oz was tested only with "
                f"{release.version}. Check it with `oz doctor`. To go back: oz install {release.name}",
                err=True,
            )
    try:
        find_tmux()
    except TmuxError as error:
        typer.echo(str(error), err=True)
