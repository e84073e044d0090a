"""Runs a program that a participant can steer, in a fresh place, with caps on time and memory."""

import asyncio
import os
import shutil
import site as sites
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.phrase import Phrase
from oz_jupyter.core.settings.design import Material
from oz_jupyter.core.settings.places import Place
from oz_jupyter.engine.workspaces import seed_workspace
from oz_jupyter.files.home import StudyHome, digest, private_folder

PYTHON = "{python}"
"""In a command, the place's own."""
NOT_FOUND = 127
_START_S = 120
_LONGEST_OUTPUT = 20_000
# Run there, so it uses nothing but the standard library of any Python 3.
_CAPPED = """
import os, resource, signal, subprocess, sys
out, seconds, longest = sys.argv[1], float(sys.argv[2]), int(sys.argv[3])
caps = {"RLIMIT_AS": int(sys.argv[4]) << 20, "RLIMIT_FSIZE": 20 << 20, "RLIMIT_CORE": 0}
if int(sys.argv[5]):
    caps["RLIMIT_NPROC"] = int(sys.argv[5])
def cap():
    os.setsid()
    for name, most in caps.items():
        try:
            resource.setrlimit(getattr(resource, name), (most, most))
        except (AttributeError, OSError, ValueError):  # The limit is lower already, or macOS refuses it.
            pass
with open(out + ".all", "wb+") as output:
    command = [sys.executable if word == "{python}" else word for word in sys.argv[6:]]
    try:
        child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, preexec_fn=cap)
    except OSError:
        code = 127
    else:
        try:
            code = child.wait(seconds)
        except subprocess.TimeoutExpired:
            code = 124
        try:
            os.killpg(child.pid, signal.SIGKILL)
        except OSError:
            pass
    output.seek(0)
    with open(out, "wb") as kept:
        kept.write(output.read(longest + 1))
sys.exit(code if code >= 0 else 128 - code)
"""
_MOST_PROCESSES = 256
_TIMED_OUT = 124
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")


@dataclass(frozen=True)
class Job:
    """A program to run, with its place, its files and its limits."""

    place: Place
    seed: str | None
    files: Mapping[str, str]
    command: Sequence[str]
    seconds: float
    memory_mb: int
    materials: Sequence[Material] = ()
    packages: bool = False
    """In a sandbox, `PYTHON` is Oz's own with its packages, since a task may need pandas."""
    python_path: Sequence[str] = ()
    """Folders for `PYTHONPATH`. A relative one starts at the workspace."""
    project: Mapping[str, bytes] | None = None
    translate: Callable[[Phrase], str] = str
    """Words the notes that are added to its output."""


async def run_limited(study: Path, session: str, job: Job) -> tuple[int, str]:
    """Return the exit code and the output. Raises `OzError` or `OSError` if the place fails."""
    from oz_jupyter.runner.environment import Environment
    from oz_jupyter.runner.places.plan import Program, Requirements
    from oz_jupyter.runner.places.ssh import erase_remote

    home, job = StudyHome.of(study), with_packages(job) if job.packages and job.place.kind == "sandbox" else job
    own = Path(tempfile.mkdtemp(prefix="job-", dir=private_folder(home.agents(session))))
    site, folder = Environment(home.sockets(), f"job-{digest(str(own))}"), private_folder(own / "run-code")
    # A thread cannot be cancelled, and a withdrawal must find the folder at rest.
    seeding = asyncio.ensure_future(
        asyncio.to_thread(seed_workspace, study, job.seed, job.materials, own / "workspace", job.project)
    )
    try:
        await asyncio.shield(seeding)
        async with asyncio.timeout(_START_S):
            program = Program("true", ("true",))
            await site.open(Requirements(job.place, program, own / "workspace", folder, hidden=(study,), network=False))
        for name, text in job.files.items():
            await site.write(site.workspace / name, text)
        # Elsewhere the limit would count every process and thread that the researcher has running.
        processes = _MOST_PROCESSES if job.place.kind in ("sandbox", "podman", "docker") else 0
        limits = map(str, (site.runtime / "output", job.seconds, _LONGEST_OUTPUT, job.memory_mb, processes))
        variables = {"PATH": site.path, "HOME": str(site.workspace), "LANG": "C.UTF-8", **_ONE_THREAD}
        if job.packages and job.place.kind == "sandbox":  # For a shell's `python`.
            variables["PATH"] = f"{os.path.dirname(os.path.abspath(sys.executable))}:{site.path}"  # noqa: PTH100, PTH120
        if job.python_path:
            variables["PYTHONPATH"] = ":".join(str(site.workspace / path) for path in job.python_path)
        try:
            async with asyncio.timeout(job.seconds + 5):  # The program can stop whatever was to stop it.
                code, said = await site.run([site.python, "-I", "-c", _CAPPED, *limits, *job.command], variables)
        except TimeoutError:
            code, output = _TIMED_OUT, ""
        else:
            try:
                output = (await site.read(site.runtime / "output")).decode(errors="replace")
            except OSError:
                raise OzError(f"The program was not run to its end. {said[-300:]}".strip()) from None
    finally:
        await asyncio.wait([seeding])
        await site.close()
        with suppress(OzError):  # Its record then stays, for a withdrawal to find.
            await erase_remote(folder)
            await asyncio.to_thread(shutil.rmtree, own, ignore_errors=True)
    output = output.replace(f"{site.workspace}/", "").replace(str(site.workspace), ".")
    if len(output) > _LONGEST_OUTPUT:
        note = Phrase("[The rest of the output was cut.]", "output_cut")
        output = f"{output[:_LONGEST_OUTPUT]}\n{job.translate(note)}"
    if code == _TIMED_OUT:
        note = Phrase(f"Stopped after {job.seconds:g} seconds.", "run_timed_out", {"seconds": job.seconds})
        output = f"{output.rstrip()}\n{job.translate(note)}".lstrip()
    return code, output


def with_packages(job: Job) -> Job:
    """Return the job with Oz's Python shown in the sandbox, and used for `PYTHON`, `python` and `python3`."""
    # Started as `../venv/bin/python`, Python keeps the dots, and they lead through a folder that the sandbox lacks.
    executable, *prefixes = map(os.path.abspath, (sys.executable, sys.base_prefix, sys.prefix))
    user = [path for path in sys.path if path == sites.USER_SITE]
    folders = dict.fromkeys([*prefixes, os.path.realpath(sys.base_prefix), *user])
    shown = [path for path in folders if not Path(path).is_relative_to("/usr")]
    options = (*(word for path in shown for word in ("--ro-bind", path, path)), *job.place.options)
    program, *arguments = job.command
    return replace(
        job,
        place=job.place.model_copy(update={"options": options}),
        command=[executable if program in (PYTHON, "python", "python3") else program, *arguments],
        python_path=[*job.python_path, *user],
    )
