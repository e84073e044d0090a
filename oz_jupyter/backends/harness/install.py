"""Installing a pinned harness under `OZ_HOME`. It appears whole or not at all, and its folder can be moved."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from filelock import FileLock, Timeout

from oz_jupyter.backends.harness.download import PrintLine, download
from oz_jupyter.backends.harness.node import provide_node
from oz_jupyter.backends.harness.releases import Release, find_release, harnesses_folder
from oz_jupyter.core.errors import OzError
from oz_jupyter.files.home import oz_home, private_folder

_UNFINISHED = ".unfinished-"


def ensure_installed(name: str, say: Callable[[str], None]) -> None:
    """Install the chosen version of a harness, unless it is there already."""
    release = find_release(name)
    install(release, release.chosen, say)


def install(release: Release, version: str, say: PrintLine) -> str:
    """Install a version unless it is there already. Return its number, since `version` may be a tag."""
    if release.has(version):
        return version
    if sys.platform == "win32":
        raise OzError("Harnesses need tmux, which Windows does not have. Run Oz inside WSL.")
    private_folder(oz_home())
    folder = private_folder(harnesses_folder())
    try:
        with _alone(folder, say):
            if release.has(version):
                return version
            for abandoned in folder.glob(f"{_UNFINISHED}*"):
                shutil.rmtree(abandoned, ignore_errors=True)
            with tempfile.TemporaryDirectory(prefix=_UNFINISHED, dir=folder, ignore_cleanup_errors=True) as scratch:
                return _install(release, version, Path(scratch), say)
    except OSError as error:
        raise OzError(
            f"Could not install {release.title} in {folder}: {error.strerror or error}. "
            "Make room there, or set OZ_HOME to a folder that you can write."
        ) from None


def _alone(folder: Path, say: PrintLine) -> AbstractContextManager[object]:
    lock = FileLock(folder / ".lock")
    try:
        return lock.acquire(timeout=0)
    except Timeout:
        say("Waiting for another oz install to finish")
        return lock.acquire()


def _install(release: Release, wanted: str, scratch: Path, say: PrintLine) -> str:
    node = provide_node(release.node, scratch, say)
    say(f"Installing {release.title} {wanted} (about {release.megabytes} MB)")
    staged = scratch / release.name
    staged.mkdir()
    (staged / "package.json").write_text("{}")
    # The user's environment stays, since it says how to reach their registry. No package's own script runs.
    variables = {**os.environ, "PATH": f"{node.binary.parent}{os.pathsep}{os.environ.get('PATH', os.defpath)}"}
    flags = ["--no-audit", "--no-fund", "--no-update-notifier", "--ignore-scripts", "--include=optional"]
    npm = [str(node.binary), str(node.npm), "install", "--prefix", str(staged), "--loglevel=error", *flags]
    download(release.title, [*npm, f"{release.package}@{wanted}"], staged, say, variables)
    version = str(json.loads((staged / "node_modules" / release.package / "package.json").read_bytes())["version"])
    if not release.native:
        node.place(staged / "node")
    _link_entry(release, version, staged, scratch)
    if not release.has(version):  # A tag can lead to one that agents are running just now.
        shutil.rmtree(release.folder_of(version), ignore_errors=True)
        staged.rename(release.folder_of(version))
    say(f"Installed {release.title} {version}")
    return version


def _link_entry(release: Release, version: str, staged: Path, home: Path) -> None:
    """Link to the first build that runs here. npm may bring several, or silently none."""
    link, said = staged / release.name, "npm brought no build for this system"
    for entry in sorted((staged / "node_modules" / release.package).parent.glob(release.entry)):
        link.unlink(missing_ok=True)
        link.symlink_to(entry.relative_to(staged))
        try:
            done = subprocess.run(
                [*release.command_in(staged), "--version"],
                env={"HOME": str(home), "TMPDIR": str(home), "PATH": os.defpath},
                cwd=home,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=120,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            said = str(error)
            continue
        said = (done.stdout + done.stderr).strip()
        if done.returncode == 0 and version in said:
            return
    raise OzError(f"{release.title} does not run here: {said[-500:]}. Try: oz install {release.name}")
