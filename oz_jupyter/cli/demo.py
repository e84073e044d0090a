"""`oz demo`, which opens the quickstart notebook."""

import os
import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer

from oz_jupyter.core.errors import OzError
from oz_jupyter.files.design import folder_path

_NOTEBOOK = "quickstart.ipynb"
_PACKAGE = Path(__file__).parent.parent


def demo(
    folder: Annotated[Path, typer.Argument(help="Where to put the notebooks and their studies.")] = Path("oz-demo"),
) -> None:
    """Open the quickstart in JupyterLab, with pi on the rehearsal model. Needs no account or key."""
    from oz_jupyter.backends.harness.install import ensure_installed
    from oz_jupyter.runner.programs import ensure_program

    ensure_program("tmux")
    ensure_installed("pi", print)
    folder = folder_path(folder)
    _copy_notebooks(folder)
    oz = "oz" if shutil.which("oz") == sys.argv[0] else sys.argv[0]
    print(
        f'For your own Claude Code: `{oz} install claude && {oz} login claude`, then backend="claude" in the notebook.'
    )
    os.chdir(folder)  # JupyterLab's terminals start here, so what they make shows in its file browser.
    command = [sys.executable, "-m", "jupyterlab", f"--ServerApp.root_dir={Path.cwd()}"]
    command.append(f"--LabApp.default_url=/lab/tree/{_NOTEBOOK}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--allow-root")
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        print("There is no display here, so open the address that JupyterLab prints below.")
        command.append("--no-browser")
    sys.stdout.flush()
    # So that `oz` works in JupyterLab's own terminal, though its environment was never activated.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)])
    os.execv(sys.executable, command)


def _copy_notebooks(folder: Path) -> None:
    """Copy the example notebooks, but never over an earlier copy, which may hold somebody's work."""
    installed, checkout = _PACKAGE / "notebooks", _PACKAGE.parent / "notebooks"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for notebook in (installed if installed.exists() else checkout).glob("*.ipynb"):
            if not (folder / notebook.name).exists():
                shutil.copyfile(notebook, folder / notebook.name)
    except OSError as error:
        raise OzError(f"Cannot write in {folder}: {error.strerror}. Name another folder: oz demo FOLDER") from None
