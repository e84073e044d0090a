"""`oz backup` and `oz salvage`, which copy a study to a new folder."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated
from uuid import uuid4

import typer

from oz_jupyter.cli.transfer import Folder
from oz_jupyter.core.errors import OzError
from oz_jupyter.files.paths import LOG_FILE, SESSIONS_FOLDER
from oz_jupyter.progress import progress

Target = Annotated[Path, typer.Argument(help="A new folder for the copy.")]


def backup(folder: Folder, target: Target) -> None:
    """Copy a study with its log as it stands, also while it runs."""
    from oz_jupyter.files.design import folder_path
    from oz_jupyter.log.backup import copy_log
    from oz_jupyter.log.checks import checked_reader

    folder, target = folder_path(folder), folder_path(target)
    log = checked_reader(folder)
    with progress("Copying"), _all_but_the_log(folder, target) as copy:
        copy_log(log, copy)
    print(f"Copied to {target}. A later withdrawal does not reach this copy.")


def salvage(folder: Folder, target: Target) -> None:
    """Copy a study with whatever can be read of its damaged log. The original is left as it is."""
    from oz_jupyter.files.design import folder_path
    from oz_jupyter.files.home import StudyHome
    from oz_jupyter.files.registry import read_record
    from oz_jupyter.log import salvage as log
    from oz_jupyter.log.reading import existing_log

    folder, target = folder_path(folder), folder_path(target)
    if not (folder / SESSIONS_FOLDER).is_dir():
        existing_log(folder)
    record = read_record(StudyHome.of(folder))
    with progress("Salvaging"), _all_but_the_log(folder, target) as copy:
        found = log.salvage(folder, copy, record.study if record else None)
    print(f"Saved {len(found.kept):,} of at least {found.expected:,} events in {target}.")
    if found.lost:
        print(f"{found.lost:,} could not be read. They show as gaps in the seq column of events().")
    if found.emptied:
        print(f"{found.emptied:,} have lost their words, and read as if they had been erased.")
    if found.aside:
        print(f"{len(found.aside):,} are malformed, too new, or depend on a lost one. See {log.SET_ASIDE} there.")
    if found.restarted:
        names = ", ".join(found.restarted)
        print(f'These sessions lost their start, and now have the purpose "study" and may lack settings: {names}.')
    print(f"To keep its links, move {folder} away and give the copy its name.")


@contextmanager
def _all_but_the_log(folder: Path, target: Path) -> Iterator[Path]:
    """Yield a copy of the study without its log. It takes the target's name only once it is complete."""
    if target.exists() or target.is_relative_to(folder):
        raise OzError(f"{target} exists, or is inside the study. Name a new folder elsewhere.")
    partial = target.with_name(f".{uuid4().hex[:8]}.partial")
    own = [".lock", SESSIONS_FOLDER, *(LOG_FILE + suffix for suffix in ("", "-wal", "-shm", "-journal"))]
    try:
        shutil.copytree(folder, partial, symlinks=True, ignore=lambda at, _: own if Path(at) == folder else ())
        partial.chmod(partial.stat().st_mode | 0o700)  # The study may be a read-only archive.
        yield partial
        partial.rename(target)
    except OSError as error:
        raise OzError(f"Cannot copy the study to {target}: {error.strerror or error}.") from None
    finally:
        shutil.rmtree(partial, ignore_errors=True)
