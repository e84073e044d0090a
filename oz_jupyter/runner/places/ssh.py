"""Runs an agent on another computer, which shares no file with this one. Oz copies what the agent needs."""

import asyncio
import platform
import re
import secrets
import shlex
import tarfile
import tempfile
from collections.abc import Mapping
from pathlib import Path

from pydantic import BaseModel

from oz_jupyter.core.settings.places import Place
from oz_jupyter.files.home import digest, write_private
from oz_jupyter.runner.places.plan import (
    SUPERVISOR,
    LaunchPlan,
    PlaceError,
    Program,
    Requirements,
    call,
    require,
    users_variables,
)

_ASK_S = 40
_COPY_S = 1800
_ROOT = '"${XDG_CACHE_HOME:-$HOME/.cache}/oz-jupyter"'
# The first value of an option counts, so these come before the researcher's and the defaults after.
_FIXED = ("BatchMode=yes", "ForwardAgent=no", "ForwardX11=no", "EscapeChar=none", "ControlMaster=no")
_DEFAULTS = ("ConnectTimeout=15", "ServerAliveInterval=15", "RemoteCommand=none", "LogLevel=ERROR")
_CURES = {
    "host key|IDENTIFICATION": "Run `{ssh}` once in a terminal, and check and accept the host's key.",
    r"Permission denied \(|authentication fail": "Oz cannot type a password. Set up a key, with ssh-copy-id and "
    "ssh-add, until `{ssh} true` asks nothing.",
    "resolve host|refused|timed out|unreachable|No route|closed by": "Check the host's name and port, and your VPN.",
    "python3": "Install Python 3.8 or later there, as python3.",
    "space left|quota|Read-only|Permission denied": "Oz needs about 500 MB that it can write in ~/.cache there.",
}
# A supervisor whose link died unnoticed is still running, and ends within a second of losing its folder.
_EVICT = 'for old in /tmp/oz-"$1"-*; do test ! -O "$old" || { rm -rf "$old"; sleep 2; }; done'
_SURVEY = f"""
{_EVICT}
python3 -c 'import sys; sys.exit(sys.version_info < (3, 8))' || {{ echo 'no python3 that is new enough' >&2; exit 1; }}
mkdir -p {_ROOT}/programs {_ROOT}/agents/"$1"; cd {_ROOT}
link=$(mktemp -d /tmp/oz-"$1"-XXXXXX); tar xzf - -C "$link" --no-same-owner
echo; pwd -P; echo "$link"; uname -sm
for path in "agents/$1/workspace" "programs/$2"; do test -d "$path" && echo present || echo absent; done
"""
# It appears whole or not at all, also when two agents bring it at once.
_UNPACK = """
part=$(mktemp -d "$1.XXXXXX"); trap 'rm -rf "$part"' EXIT; tar xzf - -C "$part" --no-same-owner
python3 -c 'import os, sys; os.rename(*sys.argv[1:])' "$part" "$1" || test -d "$1"
"""
_ERASE = f"""
{_EVICT}
own={_ROOT}/agents/"$1"; test ! -e "$own" || chmod -R u+rwX "$own" || :
rm -rf "$own"
"""


class _Remote(BaseModel):
    """A record that a host holds an agent's files. It is written before they are copied."""

    place: Place
    name: str


async def plan(requirements: Requirements, link: Path) -> LaunchPlan:
    """Copy what the host lacks, and return how to start the supervisor there."""
    place, program = requirements.place, requirements.program
    ssh, name = _ssh(place), _remote(requirements).name
    build = program.folder.name if program.folder else "none"
    survey = await _ask(place, _SURVEY, name, build, files={SUPERVISOR: link / SUPERVISOR}, seconds=_ASK_S)
    root, there, system, workspace, installation = survey.splitlines()[-5:]
    if workspace == "absent":
        await _ask(place, _UNPACK, f"{root}/agents/{name}/workspace", files={".": requirements.workspace.resolve()})
    command: list[str] | None = None if program.folder else list(program.command)
    if program.folder and system == f"{platform.system()} {platform.machine()}":
        copy = f"{root}/programs/{build}"
        if installation == "absent":
            await _ask(place, _UNPACK, copy, files=_installation(program, program.folder))
        command = [f"{copy}/{Path(word).relative_to(program.folder)}" for word in program.command]
    # A port that ~/.ssh/config forwards may be taken. If it is our own forwarding that fails, the supervisor says so.
    carried = ["-oExitOnForwardFailure=no", "-R", f"{there}/socket:{link / 'socket'}"]
    return LaunchPlan(
        python=[*ssh, "-tt", *carried, "--", str(place.host), "exec", "python3"],
        variables=_variables(),
        link=there,
        runtime=there,
        workspace=f"{root}/agents/{name}/workspace",
        folder=f"{root}/agents/{name}/agent",
        command=command,
        cure="The host's sshd must allow a terminal and forwarding: PermitTTY, AllowTcpForwarding and "
        "AllowStreamLocalForwarding, and no `restrict` on your key.",
        through_shell=True,
    )


async def erase_remote(folder: Path) -> None:
    """Erase what hosts hold of the agent with this `Setup.folder`, which has closed. Raises `OzError` if one cannot."""
    for path in sorted(folder.glob("remote-*.json")):
        remote = _Remote.model_validate_json(path.read_bytes())
        try:
            await _ask(remote.place, _ERASE, remote.name, seconds=_ASK_S)
        except PlaceError as error:
            where = f"~/.cache/oz-jupyter/agents/{remote.name}"
            raise PlaceError(f"{remote.place.host} may still hold an agent's files, in {where}. {error}") from None
        path.unlink()


def _remote(requirements: Requirements) -> _Remote:
    place = requirements.place
    path = requirements.folder / f"remote-{digest(shlex.join([str(place.host), *place.options]))}.json"
    if not path.exists():
        write_private(path, _Remote(place=place, name=secrets.token_hex(8)).model_dump_json())
    return _Remote.model_validate_json(path.read_bytes())


def _installation(program: Program, folder: Path) -> dict[str, Path]:
    """Return the files to copy. A link that leads outside the folder, to this computer's Node, goes as its target."""
    root = folder.resolve()
    entries = {path.name: path for path in root.iterdir()}
    return entries | {name: path.resolve() for name, path in entries.items() if path.resolve() in program.files}


def _ssh(place: Place) -> list[str]:
    ssh = require("ssh", "Install OpenSSH's client, for example: sudo apt-get install openssh-client")
    return [ssh, *(f"-o{option}" for option in _FIXED), *place.options, *(f"-o{option}" for option in _DEFAULTS)]


def _variables() -> dict[str, str]:
    return users_variables("SSH_AUTH_SOCK", "KRB5") | {"TERM": "screen-256color"}


async def _ask(
    place: Place, script: str, *arguments: str, files: Mapping[str, Path] | None = None, seconds: float = _COPY_S
) -> str:
    # On one line, for a login shell such as csh.
    line = shlex.join(["sh", "-euc", "; ".join(["umask 077", *script.strip().splitlines()]), "oz", *arguments])
    with tempfile.TemporaryFile() as archive:

        def pack() -> None:
            with tarfile.open(fileobj=archive, mode="w:gz", compresslevel=1) as tar:
                for name, path in (files or {}).items():
                    tar.add(path, name)
            archive.seek(0)

        await asyncio.to_thread(pack)
        command = [*_ssh(place), "-T", "-oClearAllForwardings=yes", "--", str(place.host), line]
        code, output, errors = await call(command, _variables(), seconds, archive)
    if code:
        cures = (cure for sign, cure in _CURES.items() if re.search(sign, errors, re.IGNORECASE))
        cure = next(cures, "Check that `{ssh} true` works in a terminal.")
        by_hand = shlex.join(["ssh", *place.options, str(place.host)])
        raise PlaceError(f"ssh to {place.host} failed: {errors or f'exit code {code}'}\n{cure.format(ssh=by_hand)}")
    return output
