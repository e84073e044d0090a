"""The isolated place where a project's server runs."""

import asyncio
import inspect
import os
import shutil
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from oz_jupyter.engine.erasure import delete_folder
from oz_jupyter.engine.limited_run import PYTHON, Job, with_packages
from oz_jupyter.engine.workspaces import find_seed, seed_workspace
from oz_jupyter.features.project.settings import AppServerSettings, RunSettings
from oz_jupyter.files.home import StudyHome, digest, private_folder
from oz_jupyter.runner.environment import Environment
from oz_jupyter.runner.places.plan import Program, Requirements
from oz_jupyter.runner.supervisor_link import Streams

_START_S = 120


class AppPlace:
    """A copy of the project in `folder`, and a sandbox or container around it. It can be opened again."""

    def __init__(self, study: Path, folder: Path, starter: str, server: AppServerSettings, run: RunSettings) -> None:
        self._study, self._folder, self._starter, self._server, self._run = study, folder, starter, server, run
        self._site: Environment | None = None
        self._seeded = False

    @property
    def is_open(self) -> bool:
        """Whether a server can be started in it."""
        return self._site is not None and not self._site.lost.is_set()

    async def open(self, files: Mapping[str, bytes]) -> bool:
        """Start the place, and return whether it was filled with these files. Otherwise it has what it had."""
        from oz_jupyter.features.preview.service import keeper

        await self.close()
        if fresh := not self._seeded:
            await _to_the_end(lambda: self._seed(files))
            self._seeded = True
        job = Job(self._server.runs_in or self._run.runs_in, None, {}, (PYTHON,), 0, 0)
        sandboxed = job.place.kind == "sandbox"
        job = with_packages(job) if sandboxed else job
        self._site = site = Environment(StudyHome.of(self._study).sockets(), f"job-{digest(str(self._folder))}")
        folders = self._folder / "workspace", private_folder(self._folder / "run-code")
        async with asyncio.timeout(_START_S):
            await site.open(Requirements(job.place, Program("true", ("true",)), *folders, (self._study,), False))
            own_python = f"{os.path.dirname(os.path.abspath(sys.executable))}:" * sandboxed  # noqa: PTH100, PTH120
            variables = {
                "PATH": f"{site.workspace}/node_modules/.bin:{own_python}{site.path}",
                "HOME": str(site.folder),
                "PORT": str(self._server.port),
                "PYTHONPATH": ":".join(job.python_path),
                # A cached module is judged by its size and second, which a quick edit can leave the same.
                **{"PYTHONDONTWRITEBYTECODE": "1", "PYTHONUNBUFFERED": "1", "LANG": "C.UTF-8", "NO_COLOR": "1"},
            }
            arguments = [str(site.runtime / "app"), str(self._run.memory_mb), self._server.command]
            await site.spawn([site.python, "-I", "-c", inspect.getsource(keeper), *arguments], variables)
        return fresh

    async def write(self, files: Mapping[str, bytes | None]) -> None:
        """Change files in the copy."""
        await self._open_site().reach_workspace().write(files)

    async def run(self) -> Streams:
        """Start the server, and return the connection that has its output. Closing that ends it."""
        site = self._open_site()
        async with asyncio.timeout(_START_S):
            while True:
                try:
                    reader, writer = await site.connect(site.runtime / "app")
                except OSError:
                    self._open_site()
                    await asyncio.sleep(0.02)
                    continue
                try:
                    await reader.readline()  # The run before has gone by now.
                except BaseException:
                    writer.close()
                    raise
                return reader, writer

    async def connect(self) -> Streams:
        """Return a connection to the server's port."""
        return await self._open_site().connect(self._server.port)

    def shortened(self, output: str) -> str:
        """Return output with paths as they are in the project."""
        folder = str(self._folder.resolve())
        return output.replace(f"{folder}/workspace/", "").replace(f"{folder}/workspace", ".").replace(folder, "~")

    async def close(self) -> None:
        """End all that runs there."""
        if self._site:
            await self._site.close()
            self._site = None

    async def delete(self) -> None:
        """End it, and remove the copy."""
        await self.close()
        with suppress(OSError):  # A withdrawal tries again, and says so if it cannot.
            await _to_the_end(lambda: delete_folder(self._folder))

    def _open_site(self) -> Environment:
        if self._site is None or not self.is_open:
            raise ConnectionError("the server's environment has ended")
        return self._site

    def _seed(self, files: Mapping[str, bytes]) -> None:
        delete_folder(self._folder)  # What a crash has left may hold links, which a copy would follow.
        workspace, starter = (
            private_folder(self._folder) / "workspace",
            find_seed(self._study, self._starter, "project"),
        )
        seed_workspace(self._study, None, (), workspace, files)
        # Copied and not mounted, since tools such as Vite write in node_modules.
        for name in self._server.dependencies:
            if (starter / name).is_dir():
                shutil.copytree(starter / name, workspace / name, symlinks=True, dirs_exist_ok=True)
            elif (starter / name).is_file():
                (workspace / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(starter / name, workspace / name)


async def _to_the_end(work: Callable[[], None]) -> None:
    """A thread cannot be cancelled, and a withdrawal must find the folder at rest."""
    call = asyncio.ensure_future(asyncio.to_thread(work))
    try:
        await asyncio.shield(call)
    finally:
        await asyncio.wait([call])
