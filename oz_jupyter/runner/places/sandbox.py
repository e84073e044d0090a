"""Runs an agent in a bubblewrap sandbox, which starts empty and is shown only what is listed here."""

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from oz_jupyter.files.home import oz_home, write_private
from oz_jupyter.runner.places.plan import SYSTEM_PATH, LaunchPlan, PlaceError, Requirements, require

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store")
# Not all of /etc, where services keep their secrets.
_SETTINGS = (
    *("alternatives", "ld.so.cache", "ld.so.conf", "ld.so.conf.d", "localtime", "os-release", "mime.types", "fonts"),
    *("hosts", "resolv.conf", "nsswitch.conf", "protocols", "services", "terminfo", "matplotlibrc", "R"),
    *("ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "ca-certificates", "pki/ca-trust", "pki/tls/certs"),
    "crypto-policies",
)
_BINDS = {f"--{how}bind{maybe}" for how in ("", "ro-", "dev-") for maybe in ("", "-try")}
_ORDINARY_USER = 1000
_CURE = (
    "bubblewrap needs unprivileged user namespaces. Ubuntu 24.04 and later allow them only with an AppArmor profile "
    'for bwrap, and most containers not at all. Check the options too, or use runs_in = "podman".'
)


async def plan(requirements: Requirements, link: Path) -> LaunchPlan:
    if sys.platform != "linux":
        raise PlaceError('runs_in = "sandbox" needs Linux. Use "docker" or "podman" here.')
    bwrap = require("bwrap", "Install the package bubblewrap, for example: sudo apt-get install bubblewrap")
    workspace = requirements.workspace.resolve()
    python, pythons_files = _python()
    shown = [*map(Path, _SYSTEM), *(Path("/etc", name) for name in _SETTINGS), *pythons_files]
    command = [bwrap, "--unshare-all", "--unshare-user", "--die-with-parent", "--cap-drop", "ALL", "--hostname", "oz"]
    command += ["--share-net"] if requirements.network else []
    command += ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", *_user(requirements, link)]
    views = [word for path in shown if path.exists() for word in ("--ro-bind", str(path), str(path))]
    views += requirements.place.options
    command += [*views, *_masks(views, [*requirements.hidden, link.parent.parent, *_private_folders()])]
    for path in (*_programs_files(requirements), link):
        command += ["--ro-bind", str(path), str(path)]
    for path in (workspace, requirements.inside):
        command += ["--bind", str(path), str(path)]
    return LaunchPlan(
        python=[*command, "--chdir", "/", "--", python],
        variables={"PATH": SYSTEM_PATH},
        link=str(link),
        runtime="/tmp/run",
        workspace=str(workspace),
        folder=str(requirements.inside),
        command=requirements.program.real_command,
        cure=_CURE,
    )


def _python() -> tuple[str, list[Path]]:
    """Return a Python for the sandbox, and the files to show for it. The system's is used if it is new enough."""
    system = Path("/usr/bin/python3").resolve()
    minor = system.name.removeprefix("python3.")
    if system.is_relative_to("/usr") and minor.isdigit() and int(minor) >= 8:
        return str(system), []
    own = Path(sys.executable).resolve()
    return str(own), [own, Path(sys.base_prefix, "lib").resolve()]


def _programs_files(requirements: Requirements) -> Iterator[Path]:
    for path in requirements.program.files:
        yield path
        # A Node from conda or Homebrew keeps most of itself beside its folder.
        libraries = path.parent.parent / "lib"
        if path.is_file() and not path.is_relative_to("/usr") and any(libraries.glob("libnode*")):
            yield libraries
    own = Path(requirements.program.command[0])
    if requirements.program.folder is None and own.is_absolute() and own.is_file():
        yield from [] if any(map(own.is_relative_to, _SYSTEM)) else [own]


def _user(requirements: Requirements, link: Path) -> list[str]:
    """Return the flags for a user who is never root, and who sees no list of this computer's users."""
    user, group = os.getuid() or _ORDINARY_USER, os.getgid() or _ORDINARY_USER
    write_private(link / "passwd", f"oz:x:{user}:{group}::{requirements.inside / 'home'}:/bin/sh\n")
    write_private(link / "group", f"oz:x:{group}:\n")
    lists = [word for name in ("passwd", "group") for word in ("--ro-bind", str(link / name), f"/etc/{name}")]
    return ["--uid", str(user), "--gid", str(group), *lists]


def _private_folders() -> list[Path]:
    from jupyter_core import paths

    jupyters = [paths.jupyter_runtime_dir(), paths.jupyter_data_dir(), *paths.jupyter_config_path()]
    return [Path.home(), oz_home(), *map(Path, jupyters)]


def _masks(arguments: Sequence[str], hidden: Sequence[Path]) -> Iterator[str]:
    """Yield the flags that hide each private folder inside a folder that is shown."""
    private = sorted({path.resolve() for path in hidden if path.is_dir()} - {Path("/")})
    for flag, source, target in zip(arguments, arguments[1:], arguments[2:], strict=False):
        if flag in _BINDS:
            root = Path(source).resolve()
            for path in private:
                if path.is_relative_to(root):
                    yield from ("--tmpfs", str(Path(target, path.relative_to(root))))
