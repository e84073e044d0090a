"""The page's Run button: a participant's code, in an isolating place, with caps on time and memory."""

import asyncio
import logging
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from oz_jupyter.engine.casting import seed_workspace
from oz_jupyter.engine.stage import Stage
from oz_jupyter.files.home import digest, private_folder
from oz_jupyter.model.errors import OzError
from oz_jupyter.model.interface import Editor
from oz_jupyter.model.places import Place
from oz_jupyter.model.seats import UNAVAILABLE

_START_S = 120
_LONGEST_OUTPUT = 20_000
# Run there, so it uses nothing but the standard library of any Python 3.
_CAPPED = """
import os, resource, signal, subprocess, sys
out, seconds, memory = sys.argv[1], float(sys.argv[2]), int(sys.argv[3]) << 20
def cap():
    os.setsid()
    for limit, most in ((resource.RLIMIT_AS, memory), (resource.RLIMIT_FSIZE, 20 << 20), (resource.RLIMIT_CORE, 0)):
        resource.setrlimit(limit, (most, most))
    resource.setrlimit(resource.RLIMIT_NPROC, (min(256, resource.getrlimit(resource.RLIMIT_NPROC)[1] % 2**63),) * 2)
with open(out + ".all", "wb+") as output:
    command = [sys.executable, "-u", "main.py"]
    child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, preexec_fn=cap)
    try:
        code = child.wait(seconds)
    except subprocess.TimeoutExpired:
        os.killpg(child.pid, signal.SIGKILL)
        code = 124
    output.seek(0)
    with open(out, "wb") as kept:
        kept.write(output.read(int(sys.argv[4]) + 1))
sys.exit(code if code >= 0 else 128 - code)
"""
_TIMED_OUT = 124
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
_log = logging.getLogger(__name__)


class Runner:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._running: asyncio.Task[tuple[str, str | None]] | None = None

    async def run(self, source: str) -> tuple[str, str | None]:
        """The output, and the last line of it if the program failed. Errors are worded for the participant."""
        settings = self._stage.session.settings
        if not settings.editor or not settings.editor_place or self._stage.closing:
            raise OzError(UNAVAILABLE)
        if self._running and not self._running.done():
            raise OzError("Your code is still running.")
        self._running = asyncio.create_task(self._run(source, settings.editor, settings.editor_place))
        try:
            return await self._running
        except (OzError, OSError) as error:
            _log.warning("The editor of %s could not run code: %s", self._stage.session.id, error)
            self._stage.warn(f"The editor's Run button failed: {error}")
            raise OzError("Running code is not available just now.") from None

    async def close(self) -> None:
        if self._running:
            self._running.cancel()
            await asyncio.gather(self._running, return_exceptions=True)

    async def _run(self, source: str, editor: Editor, place: Place) -> tuple[str, str | None]:
        from oz_jupyter.runner.places.plan import Needs, Program
        from oz_jupyter.runner.places.ssh import erase_remote
        from oz_jupyter.runner.site import Site

        stage, session = self._stage, self._stage.session
        own = Path(tempfile.mkdtemp(prefix="editor-", dir=private_folder(stage.home.agents(session.id))))
        site, folder = Site(stage.home.sockets(), f"edit-{digest(session.id)}"), private_folder(own / "run-code")
        try:
            await asyncio.to_thread(seed_workspace, stage.study, session.settings.workspace, own / "workspace")
            async with asyncio.timeout(_START_S):
                program = Program("true", ("true",))
                await site.open(Needs(place, program, own / "workspace", folder, hidden=(stage.study,), network=False))
            await site.write(site.workspace / "main.py", source)
            limits = map(str, (site.runtime / "output", editor.seconds, editor.memory_mb, _LONGEST_OUTPUT))
            variables = {"PATH": site.path, "HOME": str(site.workspace), "LANG": "C.UTF-8", **_ONE_THREAD}
            try:
                async with asyncio.timeout(editor.seconds + 5):  # The program can stop whatever was to stop it.
                    code, _ = await site.run([site.python, "-I", "-c", _CAPPED, *limits], variables)
                    output = (await site.read(site.runtime / "output")).decode(errors="replace")
            except OSError:
                code, output = _TIMED_OUT, ""
        finally:
            await site.close()
            with suppress(OzError):  # Its record then stays, for a withdrawal to find.
                await erase_remote(folder)
                await asyncio.to_thread(shutil.rmtree, own, ignore_errors=True)
        return _worded(output.replace(f"{site.workspace}/", ""), code, editor)


def _worded(output: str, code: int, editor: Editor) -> tuple[str, str | None]:
    if len(output) > _LONGEST_OUTPUT:
        output = f"{output[:_LONGEST_OUTPUT]}\n[The rest of the output was cut.]"
    if code == _TIMED_OUT:
        output = f"{output.rstrip()}\nStopped after {editor.seconds:g} seconds.".lstrip()
    return output, (output.strip().rpartition("\n")[2] or f"Exit code {code}") if code else None
