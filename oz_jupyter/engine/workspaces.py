"""Copies the folder and the files that an agent or a job starts with."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.settings.design import Material
from oz_jupyter.files.home import StudyHome, oz_home, private_folder
from oz_jupyter.files.materials import read_material
from oz_jupyter.files.paths import path_in, write_files


def find_seed(study: Path, workspace: str, what: str = "workspace") -> Path:
    """Return the folder that `workspace` names, if an agent may have a copy of it."""
    try:
        seed = path_in(study, workspace).resolve()
    except (RuntimeError, ValueError) as error:
        raise OzError(f"Cannot find the {what} {workspace!r}: {error}") from None
    if not seed.is_dir():
        raise OzError(f"The {what} {seed} is not a folder. Paths start from the study's folder.")
    if study.is_relative_to(seed) or oz_home().is_relative_to(seed):
        raise OzError(
            f"The {what} {seed} holds the study's log or Oz's own files, which no agent may read. "
            "Put the files for the agent in a folder of their own."
        )
    return seed


def seed_workspace(
    study: Path,
    seed: str | None,
    materials: Sequence[Material],
    workspace: Path,
    project: Mapping[str, bytes] | None = None,
) -> None:
    """Fill a new workspace, and leave one that exists as it is. Blocks.

    A project's files take the place of a task's, and the seed's take the place of the project's.
    """
    if (seed or materials or project) and not workspace.exists():
        staged = workspace.with_name("seeding")
        shutil.rmtree(staged, ignore_errors=True)
        materials = [material for material in materials if material.name not in (project or ())]
        try:
            write_files(staged, project or {})
            if seed:  # Links stay links, so that the gate sees where they lead.
                shutil.copytree(find_seed(study, seed), staged, symlinks=True, dirs_exist_ok=True)
            for path in (private_folder(staged), *staged.rglob("*")):
                if not path.is_symlink():  # Course material is often read-only, and the copy is the agent's own.
                    path.chmod(path.stat().st_mode | 0o200)
            for material in materials:
                (path := staged / material.name).parent.mkdir(parents=True, exist_ok=True)
                if not path.parent.resolve().is_relative_to(staged.resolve()):
                    raise OzError(f"The task's file {material.name} would go through a link in the workspace {seed}.")
                path.unlink(missing_ok=True)
                path.write_bytes(read_material(StudyHome.of(study).materials, material))
            staged.rename(workspace)
        except OSError as error:
            raise OzError(f"Cannot copy the workspace {seed or ''}: {error}") from None
    private_folder(workspace)
