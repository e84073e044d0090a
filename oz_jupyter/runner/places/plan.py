"""The types and calls that all kinds of place share."""

import asyncio
import os
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import IO

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.settings.places import Place

SUPERVISOR = "supervisor.pyz"
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin" + (":/opt/homebrew/bin" if sys.platform == "darwin" else "")
_USERS = ("PATH", "HOME", "USER", "LOGNAME", "LANG", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME")


class PlaceError(OzError):
    """The place cannot be reached or made."""


@dataclass(frozen=True)
class Program:
    """A program to run in a place, and where it is installed on this computer."""

    name: str
    """What to look for on the PATH of a place where this computer's build cannot run."""
    command: tuple[str, ...]
    folder: Path | None = None
    """All of its installation, to carry along. Without one, the command must be in the place already."""

    @property
    def real_command(self) -> list[str]:
        """The command with the links to its installation resolved, since a place sees only where links lead."""
        if self.folder is None:
            return list(self.command)
        return [str(self.folder.resolve() / Path(word).relative_to(self.folder)) for word in self.command]

    @property
    def files(self) -> list[Path]:
        """The paths on this computer that the program needs. An installation may link to a Node outside it."""
        if self.folder is None:
            return []
        root = self.folder.resolve()
        return [root, *(path for word in self.command if not (path := Path(word).resolve()).is_relative_to(root))]


@dataclass(frozen=True)
class Requirements:
    """What a place must provide: the program, its folders, and whether it has a network."""

    place: Place
    program: Program
    workspace: Path
    folder: Path
    """Lasts between starts. The place is given one folder inside it, and never the rest."""
    hidden: tuple[Path, ...] = ()
    network: bool = True

    @property
    def inside(self) -> Path:
        """The agent's folder. Each kind of place has its own, so an isolated agent cannot configure a local one."""
        return self.folder.resolve() / self.place.kind


@dataclass(frozen=True)
class LaunchPlan:
    """How to start the supervisor in a place, and the paths that things have there."""

    python: Sequence[str]
    """Runs Python in the place, on this terminal."""
    variables: Mapping[str, str]
    """For that command. The program gets none of it but the place's PATH."""
    link: str
    runtime: str
    workspace: str
    folder: str
    command: Sequence[str] | None
    """None if the program has to be found there."""
    cure: str = ""
    """For when the supervisor does not come up."""
    afterwards: Sequence[str] = field(default=())
    """A command that removes what killing the pane would leave."""
    known_as: str | None = None
    through_shell: bool = False
    """The supervisor's arguments are read by a shell."""

    @property
    def arguments(self) -> list[str]:
        return ["-I", "-S", str(PurePosixPath(self.link, SUPERVISOR)), self.link, self.runtime, self.workspace]


def users_variables(*prefixes: str) -> dict[str, str]:
    """Return the variables that a program of the researcher's needs to find its own settings."""
    return {
        name: value
        for name, value in os.environ.items()
        if name in _USERS or (name.startswith(prefixes) and name.isascii() and name.isidentifier())
    }


def require(program: str, cure: str) -> str:
    if found := shutil.which(program):
        return str(Path(found).absolute())
    raise PlaceError(f"runs_in needs {program}, which is not on the PATH where Oz runs. {cure}")


async def call(
    command: Sequence[str], variables: Mapping[str, str], seconds: float, given: IO[bytes] | None = None
) -> tuple[int, str, str]:
    """Run a command with no terminal, and return its exit code, output and errors."""
    process = await asyncio.create_subprocess_exec(
        *command,
        env=variables,
        stdin=given or subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )
    try:
        output, errors = await asyncio.wait_for(process.communicate(), seconds)
    except TimeoutError:
        return -1, "", f"timed out after {seconds:.0f} s"
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
    return process.returncode or 0, output.decode(errors="replace"), errors.decode(errors="replace").strip()[-800:]
