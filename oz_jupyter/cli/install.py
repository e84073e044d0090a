"""`oz install` and `oz login`, which get a harness ready."""

import sys
from typing import Annotated

import typer

from oz_jupyter.core.errors import OzError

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


def login(harness: Annotated[str, typer.Argument(help="pi, claude or codex.", show_default=False)]) -> None:
    """Sign in to a harness once, for Oz alone. Your own login and settings are left as they are."""
    from oz_jupyter.backends.harness.install import ensure_installed
    from oz_jupyter.backends.harness.login import sign_in
    from oz_jupyter.backends.harness.releases import PI, find_release

    release = find_release(harness)
    if not sys.stdin.isatty():
        raise OzError(f"Signing in asks questions. Run `oz login {harness}` in a terminal, or use key_env instead.")
    ensure_installed(release.name, typer.echo)
    typer.echo("Check the vendor's terms before you serve participants from a personal plan.")
    question = "Whose models, in pi's spelling (anthropic, openai, google, github-copilot, openrouter, ...)"
    sign_in(release, typer.prompt(question).strip() if release is PI else None)
    typer.echo(f'Signed in. Agents with backend="{release.name}" now use this login.')
