"""Reads the folder that a project starts from."""

import os
from pathlib import Path

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.settings.design import Design
from oz_jupyter.engine.named_files import check_workspace
from oz_jupyter.engine.workspaces import find_seed
from oz_jupyter.features.project.ignoring import IGNORE_FILE, IgnoreRules
from oz_jupyter.features.project.limits import check_clashes, check_path, check_size, check_totals

_CURE = "Remove what the project does not need, or name it in a .gitignore there."


def list_starter(study: Path, design: Design, folder: str) -> dict[str, Path]:
    """Return the files of a project's folder, by their paths in it. Raises `OzError` past a limit. Blocks."""
    check_workspace(study, design, folder, "project")
    root = find_seed(study, folder, "project")
    try:
        return list_folder(root)
    except OSError as error:
        raise OzError(f"Cannot read {error.filename}: {error.strerror}.") from None
    except OzError as error:
        raise OzError(f"In the project {root}: {error} {_CURE}") from None


def read_starter(study: Path, design: Design, folder: str) -> dict[str, bytes]:
    """Return the content of each file of a project's folder. Blocks."""
    try:
        return {path: file.read_bytes() for path, file in list_starter(study, design, folder).items()}
    except OSError as error:
        raise OzError(f"Cannot read {error.filename}: {error.strerror}.") from None


def list_folder(root: Path) -> dict[str, Path]:
    """Return the files in a folder that are not ignored, by their paths in it. Raises `OzError` past a limit."""
    files, ignore_files, size, pending = dict[str, Path](), dict[str, bytes](), 0, [""]
    while pending:
        start = pending.pop()
        if (root / start / IGNORE_FILE).is_file():
            ignore_files[start + IGNORE_FILE] = (root / start / IGNORE_FILE).read_bytes()
        rules = IgnoreRules(ignore_files)
        for entry in list(os.scandir(root / start)):
            path, file = start + entry.name + "/" * entry.is_dir(), Path(entry.path)
            if rules.matches(path):
                continue
            check_path(path.rstrip("/"))
            if entry.is_symlink() and not (entry.is_file() and file.resolve().is_relative_to(root)):
                raise OzError(f"{path} is a link to a folder, or to something outside. Put a copy in its place.")
            if entry.is_dir():
                pending.append(path)
            elif entry.is_file():
                files[path], size = file, size + entry.stat().st_size
                check_size(path, entry.stat().st_size)
                check_totals(len(files), size)
    check_clashes({}, files)
    return dict(sorted(files.items()))
