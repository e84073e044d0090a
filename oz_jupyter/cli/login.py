"""`oz login`, which signs in to a harness."""

import sys
from typing import Annotated

import typer

from oz_jupyter.core.errors import OzError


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
