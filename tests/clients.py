"""Installs the products that the endpoint is tested with, each in an environment of its own."""

import subprocess
import sys
import venv
from pathlib import Path

import pytest

FOLDER = Path(__file__).resolve().parent.parent / ".cache" / "clients"
PINNED = {
    "llm": ["llm==0.36"],
    "jupyter-ai": ["jupyter-ai[jupyternaut]==3.2.0", "jupyter-ai-jupyternaut==0.1.0", "jupyterlab==4.7.0"],
}


def _stamp(name):
    return FOLDER / name / "pinned.txt"


def _has(name):
    # A virtual environment does not work from another path.
    return _stamp(name).exists() and _stamp(name).read_text() == str([FOLDER, *PINNED[name]])


def install(name):
    if not _has(name):
        print(f"Installing {name} for the tests.")
        venv.create(FOLDER / name, clear=True, with_pip=True)
        subprocess.run([FOLDER / name / "bin" / "python", "-m", "pip", "install", "--quiet", *PINNED[name]], check=True)
        _stamp(name).write_text(str([FOLDER, *PINNED[name]]))


def programs_of(name):
    if not _has(name):
        pytest.fail(f"{name} is not installed. Run: python -m tests.clients {name}")
    return FOLDER / name / "bin"


if __name__ == "__main__":
    for each in sys.argv[1:]:
        install(each)
