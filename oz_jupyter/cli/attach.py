"""`oz attach`, which opens a running agent's terminal."""

import os
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from oz_jupyter.core.errors import OzError
from oz_jupyter.files.design import folder_path
from oz_jupyter.files.home import StudyHome
from oz_jupyter.files.registry import read_record
from oz_jupyter.runner.tmux import TmuxServer, find_tmux


@dataclass(frozen=True)
class _Running:
    folder: Path
    session: str
    participant: str
    server: TmuxServer
    name: str


def attach(
    folder: Annotated[Path | None, typer.Argument(help="The study's folder.", show_default=False)] = None,
    participant: Annotated[str | None, typer.Argument(help="A participant or session.", show_default=False)] = None,
) -> None:
    """Open a running agent's terminal in yours. Leave it running with Ctrl-b, then d."""

    find_tmux()
    if folder is not None and not folder_path(folder).is_dir():
        raise OzError(f"There is no folder {folder}. Give the study's folder first, then the participant.")
    homes = StudyHome.all() if folder is None else [StudyHome.of(folder_path(folder))]
    agent = _choose([agent for home in homes for agent in _running(home)], participant)
    if not sys.stdin.isatty():
        raise OzError("oz attach needs a terminal. In JupyterLab, open one with File > New > Terminal.")
    if os.environ.get("TMUX"):
        typer.echo("You are inside tmux already, so leave the agent with Ctrl-b, Ctrl-b, then d.")
    command = agent.server.attach_command(agent.name)
    # tmux refuses to nest while it sees this variable.
    os.execve(command[0], command, {name: value for name, value in os.environ.items() if name != "TMUX"})


def _running(home: StudyHome) -> list[_Running]:
    from oz_jupyter.client.reader import read

    record = read_record(home)
    if record is None:
        return []
    server, folder = TmuxServer(home.sockets()), Path(record.folder)
    names = server.sessions()
    if not names or not folder.is_dir():
        return []
    with read(folder)._follower.now() as state:
        return [
            _Running(folder, session.id, session.participant, server, running[0])
            for session in state.loaded()
            if (
                running := [
                    name for post in session.settings.slots if (name := home.agent_name(session.id, post)) in names
                ]
            )
        ]


def _choose(running: list[_Running], wanted: str | None) -> _Running:
    if not running:
        raise OzError("No agent is running. One starts when a session with a harness needs a draft.")
    matching = [agent for agent in running if wanted in (None, agent.session)]
    matching = matching or [agent for agent in running if agent.participant == wanted]
    if len(matching) == 1:
        return matching[0]
    problem = "Several agents are running." if matching else f"No agent is running for {wanted!r}."
    choices = [shlex.join(["oz", "attach", str(agent.folder), agent.session]) for agent in matching or running]
    raise OzError("\n  ".join([f"{problem} Choose one:", *choices]))
