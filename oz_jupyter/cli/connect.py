"""`oz connect`, which sets a client up with a session as its model."""

import os
import shlex
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from oz_jupyter.backends.harness.releases import RELEASES
from oz_jupyter.cli.clients import CLIENTS, ClientSetup
from oz_jupyter.core.errors import OzError, unknown
from oz_jupyter.files.design import folder_path

# The participant runs commands through the client, so it gets none of the researcher's keys.
_INHERITED = ("PATH", "HOME", "USER", "LOGNAME", "SHELL", "TERM", "COLORTERM", "LANG", "LC_ALL", "TMPDIR", "SYSTEMROOT")
_PREFIX = ".assistant-"


def connect(
    client: Annotated[str, typer.Argument(help=f"One of {', '.join(CLIENTS)}.", show_default=False)],
    folder: Annotated[Path | None, typer.Argument(help="The study's folder.", show_default=False)] = None,
    session: Annotated[str | None, typer.Argument(help="The session's id.", show_default=False)] = None,
    start: Annotated[bool, typer.Option("--start", help="Start it here, in place of printing its set-up.")] = False,
    url: Annotated[str | None, typer.Option(help="With no folder: the endpoint's base URL.")] = None,
    key: Annotated[str | None, typer.Option(help="With no folder: the endpoint's key.", envvar="OZ_KEY")] = None,
    model: Annotated[str | None, typer.Option(help="The model's name, as the client shows and sends it.")] = None,
) -> None:
    """Print the shell lines that run a client with a session as its model, or start it."""
    if client not in CLIENTS:
        raise unknown("client", client, CLIENTS)
    if folder is None and start and not (url and key):
        raise OzError(f"Name the study and the session, as in: oz connect {client} pilot P01 --start")
    with _endpoint(folder, session, url or "http://HOST:PORT/v1", key or "KEY") as (url, key):
        setup = CLIENTS[client](url.rstrip("/"), key, str(Path.cwd().resolve()), model)
        installed = client in RELEASES and RELEASES[client].installed
        command = [*(RELEASES[client].command() if installed else [client]), *setup.arguments]
        if start:
            raise typer.Exit(_run([*command, "chat"] if client == "llm" else command, setup))
    if key == "KEY":
        print(f"# For the real address and key, name the study and the session: oz connect {client} FOLDER SESSION")
    print(_script(command, setup))


@contextmanager
def _endpoint(folder: Path | None, session: str | None, url: str, key: str) -> Iterator[tuple[str, str]]:
    """If nothing else runs the study, this process does for as long as the client runs."""
    if folder is None:
        yield url, key
        return
    from oz_jupyter.client.session import Session
    from oz_jupyter.client.study import Study

    if not folder_path(folder).is_dir():
        raise OzError(f"There is no folder {folder}. Give the client first, then the study's folder and the session.")
    with Study(folder) as study:
        with study._follower.now() as state:
            running = [name for name, known in state.sessions.items() if known.status == "open"]
        if session is None and len(running) != 1:
            raise OzError(f"Name the session after the folder. Open now: {', '.join(running) or 'none'}.")
        endpoint = Session(study, session or running[0]).endpoint()
        yield str(endpoint.url), str(endpoint.key)


def _script(command: list[str], setup: ClientSetup) -> str:
    folder = f'"${setup.folder_variable}"'
    lines = [f'export {setup.folder_variable}="$(mktemp -d "$HOME/{_PREFIX}XXXXXX")"']
    lines += [f"printf '%s\\n' {shlex.quote(text)} > {folder}/{name}" for name, text in setup.files.items()]
    lines += [f"export {name}={shlex.quote(value)}" for name, value in setup.variables.items()]
    return "\n".join([*lines, f'{shlex.join(command)} "$@"'])


def _run(command: list[str], setup: ClientSetup) -> int:
    """The settings folder gets the client's own copy of the conversation, so it goes when the client ends."""
    if not shutil.which(command[0]):
        cure = f"oz install {command[0]}" if command[0] in RELEASES else f"pip install {command[0]}"
        raise OzError(f"{command[0]} is not installed. Run: {cure}")
    with tempfile.TemporaryDirectory(prefix=_PREFIX, dir=Path.home(), ignore_cleanup_errors=True) as folder:
        for name, text in setup.files.items():
            Path(folder, name).write_text(text, encoding="utf-8")
        variables = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        with subprocess.Popen(command, env=variables | setup.variables | {setup.folder_variable: folder}) as process:
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the client's.
            for ending in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
                signal.signal(ending, lambda *_: process.terminate())
            return process.wait()
