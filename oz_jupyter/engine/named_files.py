"""Reads the files that settings name, so that a mistake in one is refused before a participant meets it."""

import asyncio
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from oz_jupyter.backends.script import read_script
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import Body, PendingEvent
from oz_jupyter.core.feature_list import FeatureList
from oz_jupyter.core.settings.design import Design
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.engine.workspaces import find_seed
from oz_jupyter.files.paths import path_in
from oz_jupyter.files.versions import version_of

LoggedFiles = Callable[[SessionState | None], list[PendingEvent]]
"""What to log beside the settings, given the session as it is by then."""


@dataclass(frozen=True)
class FileRequest:
    """Settings that a session is about to get."""

    session: str
    design: Design
    known: SessionState | None
    after: Settings
    keys: Collection[str] | None = None
    """The settings that were written, or None for all. Their files are read again, so that an edit takes effect."""

    @property
    def before(self) -> Settings:
        """The settings that it has now."""
        return self.known.settings if self.known else type(self.after)()

    def names(self, *keys: str) -> bool:
        """Return whether the files of one of these settings are to be read."""
        return self.keys is None or any(key in self.keys for key in keys)


class LoadedFiles(NamedTuple):
    """The files that a service has read."""

    names: Sequence[str | None]
    bodies: Callable[[SessionState | None], list[Body]]
    """The events that they come to, given the session as it is by then."""


async def check_core_files(study: Path, request: FileRequest) -> None:
    """Refuse a new workspace or script that cannot be used."""
    before, after = request.before, request.after
    if after.workspace and after.workspace != before.workspace:
        check_workspace(study, request.design, after.workspace)
    for slot, backend in after.slots.items():
        if backend.file and backend.file != before.at(slot).file:
            await asyncio.to_thread(read_script, study, backend.file)


async def logged_files(
    study: Path, features: FeatureList, design: Design, loaded: Sequence[LoadedFiles]
) -> LoggedFiles:
    """Return what to log of these files: what they hold, and their versions."""
    versions = await versions_of(study, [name for files in loaded for name in files.names])

    def events(session: SessionState | None) -> list[PendingEvent]:
        read = files_read(features, session if session and session.phase.design is design else None, design, versions)
        return [*(PendingEvent(body, actor="owner") for files in loaded for body in files.bodies(session)), *read]

    return events


def files_read(
    features: FeatureList, session: SessionState | None, design: Design, versions: Mapping[str, str]
) -> list[PendingEvent]:
    """Return the events for files that have just been read."""
    return [event for feature in features for event in feature.files_read(session, design, versions)]


async def versions_of(study: Path, names: Iterable[str | None]) -> dict[str, str]:
    """Return the hash of each of these files or folders that can be read."""
    return {name: version for name in names if name and (version := await asyncio.to_thread(version_of, study, name))}


def check_workspace(study: Path, design: Design, folder: str, what: str = "workspace") -> None:
    """Refuse a folder that cannot be copied for an agent, or that holds what no agent may read."""
    seed = find_seed(study, folder, what)
    for secret in design.secret_files:
        if path_in(study, secret).resolve().is_relative_to(seed):
            raise OzError(
                f"{seed} holds {secret}, whose hidden tests or solution an agent could then read. Move it out."
            )
