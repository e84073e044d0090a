"""Gets a missing system program where that needs no password, and otherwise names the one command to run."""

import os
import shlex
import shutil
import subprocess
import sys

from oz_jupyter.core.errors import OzError

# The steps for each package manager. The package's name ends the last.
_MANAGERS = {
    "apt-get": (["apt-get", "update", "-qq"], ["apt-get", "install", "-y", "-qq"]),
    "dnf": (["dnf", "install", "-y"],),
    "pacman": (["pacman", "-S", "--noconfirm"],),
    "zypper": (["zypper", "--non-interactive", "install"],),
    "apk": (["apk", "add"],),
    "brew": (["brew", "install"],),
}


def ensure_program(program: str, package: str | None = None) -> None:
    """Install a system program if it is missing. Give `package` if that has another name than the program."""
    if shutil.which(program):
        return
    package = package or program
    manager = next((name for name in _MANAGERS if shutil.which(name)), None)
    if manager is None:
        ways = {"darwin": f"Install Homebrew, then run: brew install {package}", "win32": "On Windows, use Oz in WSL."}
        raise OzError(f"{program} is missing. {ways.get(sys.platform, f'Install the package {package}.')}")
    sudo = [] if manager == "brew" or os.geteuid() == 0 else ["sudo"]
    *preparation, install = _MANAGERS[manager]
    steps = [*preparation, [*install, package]]
    command = " && ".join(shlex.join([*sudo, *step]) for step in steps)
    able = not sudo or (
        shutil.which("sudo") and subprocess.run(["sudo", "-n", "true"], capture_output=True).returncode == 0
    )
    if able and _agreed(f"{program} is missing. Run `{command}` now?"):
        print(f"Installing {program} with {manager}...", flush=True)
        for step in steps:
            subprocess.run(
                [*sudo, *step], stdin=subprocess.DEVNULL, env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
            )
    if not shutil.which(program):
        raise OzError(f"{program} is missing. Run this, then try again: {command}")


def _agreed(question: str) -> bool:
    """Ask whoever is at the terminal. A script has nobody to ask, and carries on."""
    import typer

    return not sys.stdin.isatty() or typer.confirm(question, default=True)
