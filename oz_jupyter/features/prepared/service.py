"""Reads a study's folder of prepared changes."""

import asyncio
from pathlib import Path

from oz_jupyter.core.errors import OzError, in_item, unknown
from oz_jupyter.core.events.base import Body
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.written import parse
from oz_jupyter.engine.named_files import FileRequest, LoadedFiles
from oz_jupyter.engine.service import Service
from oz_jupyter.features.prepared.settings import PreparedScript, PreparedSettings
from oz_jupyter.features.prepared.state import PreparedChange, PreparedChanges, PreparedLoaded
from oz_jupyter.features.project.contents import FileStore, version_of
from oz_jupyter.features.project.events import FilesStored
from oz_jupyter.features.project.limits import check_path, check_totals
from oz_jupyter.features.project.service.starter import list_folder
from oz_jupyter.features.project.settings import ProjectSettings
from oz_jupyter.features.project.state import store_of
from oz_jupyter.files.paths import path_in
from oz_jupyter.files.text import read_toml


class PreparedService(Service):
    """Loads a session's prepared changes when its settings name them."""

    async def load(self, request: FileRequest) -> LoadedFiles | None:
        if not request.names("prepared", "project"):
            return None
        study, folder = self.engine.folder, PreparedSettings.of(request.after).prepared
        project = ProjectSettings.of(request.after).project
        changes, contents = await asyncio.to_thread(read_prepared, study, folder, project) if folder else ((), {})

        def loaded(session: SessionState | None) -> list[Body]:
            if changes == (tuple(PreparedChanges.of(session).changes.values()) if session else ()):
                return []
            store = store_of(session) if session else FileStore()
            new = tuple(store.to_store(content) for version, content in contents.items() if version not in store)
            return [*([FilesStored(files=new)] if new else []), PreparedLoaded(changes=changes)]

        return LoadedFiles([folder], loaded)


def read_prepared(study: Path, folder: str, project: str | None) -> tuple[tuple[PreparedChange, ...], dict[str, bytes]]:
    """Return the changes in a folder, and the content of each version that they name. Blocks."""
    root = path_in(study, folder).resolve()
    if not root.is_dir() or study.is_relative_to(root):
        raise OzError(f"The prepared changes need a folder of their own, and {root} is not one.")
    if project and root.is_relative_to(path_in(study, project).resolve()):
        raise OzError(f"{root} is in the project, where participants would see it. Move it beside that.")
    changes, contents = dict[str, PreparedChange](), dict[str, bytes]()
    try:
        entries = [path for path in root.iterdir() if not path.name.startswith((".", "__", "~$"))]
        scripts = {path.stem: path for path in entries if path.suffix.lower() == ".toml" and path.is_file()}
        for name in sorted({*scripts, *(path.name for path in entries if path.is_dir())}):
            listed = list_folder(root / name) if (root / name).is_dir() else {}
            files = {path: file.read_bytes() for path, file in listed.items()}
            contents |= {version_of(content): content for content in files.values()}
            check_totals(len(contents), sum(map(len, contents.values())))
            versions = {path: version_of(content) for path, content in files.items()}
            changes[name] = PreparedChange(name=name, script=_script(scripts.get(name)), files=versions)
    except OSError as error:
        raise OzError(f"Cannot read {error.filename}: {error.strerror}.") from None
    if not changes:
        raise OzError(f"{root} has no change in it. Give each a folder of the files that it changes, or a .toml file.")
    _check_order(root, changes)
    return tuple(changes.values()), contents


def _script(path: Path | None) -> PreparedScript:
    written = read_toml(path) if path else {}
    try:
        script = parse(PreparedScript, written)
        for removed in script.remove:
            check_path(removed)
    except OzError as error:
        raise OzError(f"{path}: {in_item(error, 'actions', 'action')}{error}") from None
    return script


def _check_order(root: Path, changes: dict[str, PreparedChange]) -> None:
    for name in changes:
        chain = [name]
        while after := changes[chain[-1]].script.after:
            if after not in changes:
                raise OzError(f"{root / chain[-1]}.toml: {unknown('prepared change', after, changes)}")
            if after in chain:
                raise OzError(f"In {root}, {after!r} comes after itself. Correct its after.")
            chain.append(after)
