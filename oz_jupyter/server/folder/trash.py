"""Erases the files that Jupyter moved to the trash from a study's folder."""

import shutil
from pathlib import Path
from urllib.parse import unquote

from platformdirs import user_data_path


def erase_trashed(folder: Path) -> None:
    """Empty the user's trash of what came from `folder`. Only a Linux trash says where each file came from."""
    trash = user_data_path() / "Trash"
    for note in trash.glob("info/*.trashinfo"):
        lines = note.read_text(errors="replace").splitlines()
        written = (line.removeprefix("Path=") for line in lines if line.startswith("Path="))
        # A path may be relative to the folder that holds the trash.
        if any((trash.parent / unquote(path)).resolve().is_relative_to(folder.resolve()) for path in written):
            item = trash / "files" / note.stem
            if item.is_dir() and not item.is_symlink():
                shutil.rmtree(item)
            else:
                item.unlink(missing_ok=True)
            note.unlink()
