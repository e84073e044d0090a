"""`oz serve`, `oz classroom` and `oz hub`, which run a study without Jupyter."""

import os
import signal
import sys
import threading
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from oz_jupyter.cli.transfer import Folder
from oz_jupyter.core.errors import OzError
from oz_jupyter.files.design import folder_path, read_design
from oz_jupyter.files.home import StudyHome
from oz_jupyter.files.registry import read_record

if TYPE_CHECKING:
    from oz_jupyter.server.host import Host


def serve(
    folder: Annotated[Path, typer.Argument(help="The study's folder, which is made if it is missing.")],
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: the port that it had last time.")] = None,
    share: Annotated[bool, typer.Option("--share", help="Let other devices on this network open its links.")] = False,
) -> None:
    """Run a study without Jupyter, until Ctrl+C."""
    from oz_jupyter.server.host import Host

    host = Host("oz serve")
    try:
        until_stopped(lambda: print(host.call(_open(host, folder_path(folder), port, share)), flush=True))
    finally:
        host.stop()


def until_stopped(start: Callable[[], object]) -> None:
    stop = threading.Event()
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and (name != "SIGHUP" or signal.getsignal(signal.SIGHUP) != signal.SIG_IGN):
            signal.signal(getattr(signal, name), lambda *_: stop.set())
    start()
    while not stop.wait(1):  # Windows delivers Ctrl+C only between waits.
        pass


async def _open(host: "Host", folder: Path, port: int | None, share: bool) -> str:

    from oz_jupyter.log.store import TakenError
    from oz_jupyter.server.network import qr_in_text
    from oz_jupyter.server.protocol import GetLink, Share

    try:
        study = await host.open(folder, port)
    except TakenError as error:
        record = read_record(StudyHome.of(folder))
        who = f" It is {record.host}, process {record.control.pid}." if record and record.control else ""
        raise OzError(f"{error}{who} Stop that first, or use it as it is with oz.Study(folder).") from None
    if share and not study.sharing.on:  # Links that were handed out have the address that it was shared at.
        study.administer(Share(id="serve"))
    if study.sharing.on:
        lines = [study.announcement, qr_in_text(study.address)]
    else:
        lines = [f"Serving {folder} at {study.address} (this computer only)"]
    stepped = False
    try:
        stepped = read_design(folder).has_steps
    except OzError as error:
        lines.append(f"No new session can start until this is mended. {error}")
    if sys.stdout.isatty():  # A seat must not end up in a log file.
        console = study.administer(GetLink(id="serve", session=None, role="operator"))
        lines.append(f"The operator's panel, with every session (keep it private): {console.url}")
        for role, whom in (("pilot", "pilots"), ("participant", "participants")) if stepped else ():
            link = study.administer(GetLink.model_validate({"id": "serve", "session": None, "role": role}))
            lines.append(f"The open link for {whom}: {link.url}")
    lines.append(f'A participant\'s link, from Python: print(oz.Study({str(folder)!r}).session("P01").link())')
    return "\n".join([*lines, "Ctrl+C stops it."])


def classroom(
    folder: Folder,
    roster: Annotated[Path, typer.Argument(help="A CSV or xlsx file with a column of names.")],
    size: Annotated[int | None, typer.Option(min=2, max=3, help="2 for pairs, 3 for trios. Default: 2.")] = None,
    share: Annotated[bool, typer.Option("--share", help="Let other devices on this network open the links.")] = False,
    handout: Annotated[Path, typer.Option(help="Where to write the links and QR codes to print.")] = Path("seats.html"),
) -> None:
    """Seat a class and write its handout. Unless Jupyter or `oz serve` runs the study, run it until Ctrl+C."""
    from oz_jupyter.client.study import Study
    from oz_jupyter.features.training.messages import Enlist

    with Study(folder) as study:
        seated = study.classroom(roster, size=size)
        if share:
            study.share()
        print(f"Seated {len(seated.seats())} students. Print {seated.handout(handout)}, and cut it up.")
        if sys.stdout.isatty():  # A seat must not end up in a log file.
            print(f"Your board (keep it private): {study._connection.request(Enlist, roster=[]).url}")
        if study._host:
            until_stopped(lambda: print("The class is running. Press Ctrl+C to stop.", flush=True))


def hub(
    folder: Folder,
    instructors: Annotated[str, typer.Option(help="The Hub's group that gets the board.")] = "instructors",
    students: Annotated[str, typer.Option(help="The group whose members join the class.")] = "students",
    operators: Annotated[str, typer.Option(help="The group that gets the study's operator panel.")] = "operators",
    participants: Annotated[str, typer.Option(help="The group whose members each get a session.")] = "participants",
) -> None:
    """Run a study or class as a JupyterHub service. The Hub starts this: see `oz docs hub`."""
    if not {"JUPYTERHUB_SERVICE_URL", "JUPYTERHUB_SERVICE_PREFIX", "JUPYTERHUB_API_TOKEN"} <= os.environ.keys():
        raise OzError("JupyterHub starts this command, as one of its services. Without a Hub, use `oz serve`.")
    if find_spec("jupyterhub") is None:
        raise OzError('A Hub service needs one more package. Run in Oz\'s folder: pip install ".[hub]"')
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
