"""Runs an agent in a podman or docker container, which is made for one start and then removed."""

import os
import sys
from pathlib import Path

from oz_jupyter.files.home import digest
from oz_jupyter.runner.places.plan import LaunchPlan, PlaceError, Requirements, call, require, users_variables

IMAGE = "docker.io/library/python:3.13-slim"
SAME_KERNEL = sys.platform == "linux"
"""Otherwise containers run in a virtual machine, which takes neither this computer's programs nor its sockets."""
HOST_NAMES = {"podman": "host.containers.internal", "docker": "host.docker.internal"}
_LINK = "/run/oz"
_ANSWER_S = 30
_CONFINED = (
    *("--cap-drop", "ALL", "--security-opt", "no-new-privileges"),
    # SELinux would keep it from Oz's socket.
    *("--security-opt", "label=disable"),
    # A log of the terminal would keep a participant's words after they withdraw.
    *("--log-driver", "none"),
)


async def plan(requirements: Requirements, link: Path) -> LaunchPlan:
    place, program, workspace = requirements.place, requirements.program, requirements.workspace.resolve()
    engine = require(place.kind, f"Install {place.kind}, or choose another runs_in.")
    if program.folder and not SAME_KERNEL and not place.image:
        raise PlaceError(
            f"A container cannot run this computer's {program.name}. Build an image that has python3 and "
            f'{program.name} (see `oz docs isolation`), and set: runs_in = {{kind = "{place.kind}", image = "NAME"}}'
        )
    variables = users_variables("DOCKER_", "CONTAINER", "DBUS_SESSION", "REGISTRY_AUTH", "SSH_AUTH_SOCK")
    name, image = f"oz-{digest(str(link))}", place.image or IMAGE
    command = [engine, "run", "--rm", "--interactive", "--tty", "--name", name, *_CONFINED]
    command += await _engines_flags(engine, place.kind, variables)
    if SAME_KERNEL and not requirements.network and not any(word.startswith("--net") for word in place.options):
        command += ["--network", "none"]
    command += ["--tmpfs", "/tmp:rw,exec,mode=1777", *_mount(link.resolve(), _LINK, "readonly")]
    for path in program.files if SAME_KERNEL else ():
        command += _mount(path, str(path), "readonly")
    command += [*_mount(workspace, str(workspace)), *_mount(requirements.inside, str(requirements.inside))]
    return LaunchPlan(
        python=[*command, *place.options, "--entrypoint", "python3", image],
        variables=variables,
        link=_LINK,
        runtime="/tmp/run",
        workspace=str(workspace),
        folder=str(requirements.inside),
        command=program.real_command if SAME_KERNEL or not program.folder else None,
        cure=f"Check the options, and that this works in a terminal: {place.kind} run --rm {image} python3 -V",
        afterwards=[engine, "rm", "--force", *(["--time", "0"] if place.kind == "podman" else []), name],
        known_as=None if SAME_KERNEL else HOST_NAMES[place.kind],
    )


async def _engines_flags(engine: str, kind: str, variables: dict[str, str]) -> list[str]:
    """Return the flags by which the agent's files belong to the researcher, and no key detaches the terminal."""
    if kind == "podman":
        return ["--user", "0:0", "--detach-keys", ""]
    code, security, errors = await call([engine, "info", "--format", "{{.SecurityOptions}}"], variables, _ANSWER_S)
    if code:
        raise PlaceError(f"docker does not answer: {errors}\nStart Docker, and check that `docker info` works for you.")
    user = "0:0" if "rootless" in security else f"{os.getuid()}:{os.getgid()}"
    return ["--user", user, "--detach-keys", "ctrl-^,ctrl-],ctrl-^,ctrl-]"]


def _mount(source: Path, target: str, *more: str) -> list[str]:
    """Return a `--mount` option. Its value is a row of CSV, since a path may hold a comma or a colon."""
    fields = ["type=bind", f"source={source}", f"target={target}", *more]
    return ["--mount", ",".join('"' + field.replace('"', '""') + '"' if "," in field else field for field in fields)]
