"""The programs that run submitted code and judge it. They are copied into the place where that code runs.

They keep to the standard library of Python 3.8, which is the oldest that a place may have.
"""

from pathlib import Path

FOLDER = ".oz"
"""Where the copies go, in the workspace."""


def program_files() -> dict[str, str]:
    """Return the text of each program, by its path in the workspace."""
    paths = sorted(Path(__file__).parent.glob("[!_]*.py"))
    files = {f"{FOLDER}/oz_test_runner/{path.name}": path.read_text(encoding="utf-8") for path in paths}
    return {f"{FOLDER}/oz_test_runner/__init__.py": "", **files}


def command(program: str) -> str:
    """Return the code for `python -c` that runs one of the programs."""
    # In place of the workspace, where a task's `queue.py` would hide Python's own.
    return f"import sys; sys.path[0] = {FOLDER!r}; from oz_test_runner.{program} import main; main()"
