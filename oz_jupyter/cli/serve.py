"""`oz serve`, which runs a study without Jupyter."""

import signal
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from oz_jupyter.core.errors import OzError

if TYPE_CHECKING:
    from oz_jupyter.server.host import Host


def serve(
    folder: Annotated[Path, typer.Argument(help="The study's folder, which is made if it is missing.")],
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: the port that it had last time.")] = None,
    share: Annotated[bool, typer.Option("--share", help="Let other devices on this network open its links.")] = False,
) -> None:
    """Run a study without Jupyter, until Ctrl+C."""
    from oz_jupyter.files.design import folder_path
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
    from oz_jupyter.features.procedure.design.procedure import steps_of
    from oz_jupyter.files.design import read_design
    from oz_jupyter.files.home import StudyHome
    from oz_jupyter.files.registry import read_record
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
        stepped = bool(steps_of(read_design(folder).procedure))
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
