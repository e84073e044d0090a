"""`oz install`."""

from typing import Annotated

import typer


def install(
    harnesses: Annotated[list[str], typer.Argument(help="Any of pi, claude and codex.", show_default=False)],
) -> None:
    """Install the tested version of a harness, for Oz alone."""
    from oz_jupyter.backends.harness.install import ensure_installed
    from oz_jupyter.backends.harness.releases import find_release
    from oz_jupyter.runner.tmux import TmuxError, find_tmux

    for release in [find_release(name) for name in harnesses]:
        if release.installed:
            typer.echo(f"{release.title} {release.version} is already installed")
        ensure_installed(release.name, typer.echo)
    try:
        find_tmux()
    except TmuxError as error:
        typer.echo(str(error), err=True)
