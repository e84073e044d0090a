"""Finds a study's folder, and reads its `study.toml` however an editor saved it."""

from functools import partial
from os import PathLike
from pathlib import Path

from oz_jupyter.core.errors import OzError
from oz_jupyter.features.procedure.design.parsing import parse_design, with_files
from oz_jupyter.features.procedure.design.study import StudyDesign
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.files.kinds import added_kinds
from oz_jupyter.files.materials import Materials
from oz_jupyter.files.task_loader import TaskLoader
from oz_jupyter.files.text import read_text, read_toml
from oz_jupyter.files.toml_lines import locate
from oz_jupyter.files.versions import version_of

STUDY_FILE = "study.toml"


def folder_path(folder: object) -> Path:
    """Return the real path of the study's folder that a user named."""
    if not isinstance(folder, str | PathLike) or folder == "":
        raise OzError(f'A study is a folder, such as "pilot", and {folder!r} does not name one.')
    try:
        return Path(folder).expanduser().resolve()
    except (RuntimeError, ValueError) as error:  # An unknown ~user, a loop of links, or a NUL.
        raise OzError(f"Cannot find the folder {str(folder)!r}: {error}") from None


def read_design(folder: Path, store: Path | None = None) -> StudyDesign:
    """Return the folder's design, which is empty if there is no study file. Tasks' files are copied to `store`."""
    path = folder / STUDY_FILE
    try:
        written, text = read_toml(path), read_text(path)
    except FileNotFoundError:
        if path.with_suffix(".toml.txt").exists():
            raise OzError(f"{path}.txt is not read. Rename it to {STUDY_FILE}.") from None
        written, text = {}, ""
    except OSError as error:
        raise OzError(f"Cannot read {path}: {error.strerror}.") from None
    try:
        design = parse_design(FEATURES.design_type, written, TaskLoader(folder, Materials(store)), tuple(added_kinds()))
        return with_files(design, partial(version_of, folder))
    except OzError as error:
        raise OzError(f"{path}{locate(text, error._place)}: {error}") from None
