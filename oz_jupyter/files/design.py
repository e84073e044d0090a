"""Finds a study's folder, and reads its `study.toml` however an editor saved it."""

from os import PathLike
from pathlib import Path

from oz_jupyter.files.kinds import added_kinds
from oz_jupyter.files.text import read_toml
from oz_jupyter.model.errors import OzError
from oz_jupyter.model.settings import Design, parse_design

STUDY_FILE = "study.toml"


def folder_path(folder: object) -> Path:
    """A study's real path, from what a user gave."""
    if not isinstance(folder, str | PathLike) or folder == "":
        raise OzError(f'A study is a folder, such as "pilot", and {folder!r} does not name one.')
    try:
        return Path(folder).expanduser().resolve()
    except (RuntimeError, ValueError) as error:  # An unknown ~user, a loop of links, or a NUL.
        raise OzError(f"Cannot find the folder {str(folder)!r}: {error}") from None


def read_design(folder: Path) -> Design:
    """The folder's design, or an empty one if it has no study file."""
    path = folder / STUDY_FILE
    try:
        written = read_toml(path)
    except FileNotFoundError:
        if path.with_suffix(".toml.txt").exists():
            raise OzError(f"{path}.txt is not read. Rename it to {STUDY_FILE}.") from None
        written = {}
    except OSError as error:
        raise OzError(f"Cannot read {path}: {error.strerror}.") from None
    try:
        return parse_design(written, tuple(added_kinds()))
    except OzError as error:
        raise OzError(f"{path}: {error}") from None
