"""`oz hub`, which runs a study as a JupyterHub service."""

import os
from importlib.util import find_spec
from typing import Annotated

import typer

from oz_jupyter.cli.serve import until_stopped
from oz_jupyter.cli.transfer import Folder
from oz_jupyter.core.errors import OzError


def hub(
    folder: Folder,
    instructors: Annotated[str, typer.Option(help="The Hub's group that gets the board.")] = "instructors",
    students: Annotated[str, typer.Option(help="The group whose members get a seat in the class.")] = "students",
    operators: Annotated[str, typer.Option(help="The group that gets the study's operator panel.")] = "operators",
    participants: Annotated[str, typer.Option(help="The group whose members each get a session.")] = "participants",
) -> None:
    """Run a study or class as a JupyterHub service. The Hub starts this: see the manual's jupyterhub_config.py."""
    if not {"JUPYTERHUB_SERVICE_URL", "JUPYTERHUB_SERVICE_PREFIX", "JUPYTERHUB_API_TOKEN"} <= os.environ.keys():
        raise OzError("JupyterHub starts this command, as one of its services. Without a Hub, use `oz serve`.")
    if find_spec("jupyterhub") is None:
        raise OzError('A Hub service needs one more package. Run in Oz\'s folder: pip install ".[hub]"')
    from oz_jupyter.files.design import folder_path
    from oz_jupyter.server.host import Host
    from oz_jupyter.server.hub import listen

    groups = {"instructors": instructors, "students": students, "operators": operators, "participants": participants}
    os.umask(0o077)  # The Hub's users have accounts on this machine.

    async def start() -> None:
        listen(await host.open(folder_path(folder)), groups)

    host = Host("oz hub")
    try:
        until_stopped(lambda: host.call(start()))
    finally:
        host.stop()
