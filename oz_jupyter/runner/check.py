"""Checks that a `runs_in` place starts, without running a harness in it."""

import asyncio
import tempfile
from contextlib import suppress
from pathlib import Path

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.settings.places import Place
from oz_jupyter.runner.environment import Environment
from oz_jupyter.runner.places.plan import PlaceError, Program, Requirements
from oz_jupyter.runner.places.ssh import erase_remote

_CHECK_S = 600
_ABOUT = "import platform as p; print(p.system(), p.machine(), 'with Python', p.python_version())"


async def check_place(place: Place) -> str:
    """Start a place, and return what kind of system it is. Raises `OzError`, with the cause and the cure."""
    # Under /tmp, since a socket's path must be short.
    with tempfile.TemporaryDirectory(prefix="oz-check-", dir="/tmp" if Path("/tmp").is_dir() else None) as scratch:
        sockets, workspace, folder = (Path(scratch, name) for name in ("sockets", "workspace", "agent"))
        for path in (sockets, workspace, folder):
            path.mkdir()
        environment = Environment(sockets, "check")
        try:
            async with asyncio.timeout(_CHECK_S):
                await environment.open(
                    Requirements(place, Program("true", ("true",)), workspace, folder, network=False)
                )
                await environment.write(environment.workspace / "check", "")
                code, output = await environment.run([environment.python, "-I", "-c", _ABOUT], {})
        except OSError as error:
            cause = str(error) or f"it had not answered after {_CHECK_S} s"
            raise PlaceError(
                f'runs_in = "{place.kind}" failed: {cause}. {await environment.pane.last_output()}'
            ) from None
        finally:
            await environment.close()
            with suppress(OzError):  # It holds nobody's words, and a host that is down has been reported.
                await erase_remote(folder)
    if code:
        raise PlaceError(f'runs_in = "{place.kind}" started, but could not run a program: {output}')
    return output.strip()
