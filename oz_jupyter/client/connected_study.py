"""A study's connection to its engine, which the study's sessions, classroom and widgets share."""

import weakref
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from oz_jupyter.client.attach import attach
from oz_jupyter.client.functions import FunctionHost
from oz_jupyter.client.link import Link, for_a_frame, mask_displayed_links
from oz_jupyter.client.reader import Reader
from oz_jupyter.core.errors import unknown
from oz_jupyter.core.settings.settings import KeyTrait
from oz_jupyter.features.completions.settings import CompletionSettings
from oz_jupyter.features.procedure.design.study import StudyDesign
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.features.training.messages import Enlist
from oz_jupyter.files.design import folder_path, read_design
from oz_jupyter.files.home import StudyHome
from oz_jupyter.log.reading import LogReader
from oz_jupyter.progress import notices
from oz_jupyter.server.protocol import GetLink, LinkRole, Revoke

if TYPE_CHECKING:
    from ipywidgets import DOMWidget


class ConnectedStudy(Reader):
    """The base of `Study`: a reader that can also send commands, and make links and panels."""

    def __init__(self, folder: str | PathLike[str]) -> None:
        self._folder = folder_path(folder)
        new = not self._folder.exists()
        self._connection, self._host = attach(self._folder)
        if new:  # A mistyped name, or a notebook in another folder, would look like a study that lost its data.
            print(f"Made a new, empty study in {self._folder}", file=notices())
        self._function_host = FunctionHost(self._folder)
        mask_displayed_links()
        super().__init__(LogReader(self._folder))
        # Re-running a cell drops the old object, which must not leave its socket and thread behind. Every session,
        # turn and callback holds the follower, so the connection lasts for as long as any of them does.
        weakref.finalize(self._follower, self._connection.close).atexit = False

    def _design(self) -> StudyDesign:
        return read_design(self._folder)

    def _link(self, session: str | None, role: str, *, pilot: bool = False, app: str | None = None) -> Link:
        if role not in get_args(LinkRole):
            raise unknown("role", role, get_args(LinkRole))
        role = "pilot" if pilot and role == "participant" else role
        url = self._connection.request(GetLink, session=session, role=role, app=app).url
        assert url is not None
        panel = partial(self._panel, "link", session, role, app)
        return Link(url, panel, self._revoke)

    def _revoke(self, token: str) -> None:
        self._connection.request(Revoke, token=token)

    @contextmanager
    def _sendable(self, session: str, settings: dict[str, object]) -> Iterator[dict[str, object]]:
        self._connection.require()
        taken: Collection[str] = ()
        if settings.keys() & FEATURES.settings_type.keys_with(KeyTrait.NAMES_BACKENDS) and self._function_host.in_use(
            session
        ):
            with self._follower.now() as state:
                if known := state.sessions.get(session):
                    replaced = {key.removesuffix("s") for key in settings} | {*settings}
                    others = {
                        post: backend
                        for post, backend in known.settings.slots.items()
                        if post.split(":")[0] not in replaced
                    }
                    taken = {
                        backend.name
                        for post, backend in others.items()
                        if post != "completions" or CompletionSettings.of(known.settings).completions is not True
                    }
        with self._function_host.hosting(session, settings, taken) as named:
            for key in named.keys() & {"tools", "workspace", "ui", "avatar", "canned"}:
                # In a notebook, a path may as well start from the notebook's own folder.
                if isinstance(path := named[key], str | PathLike) and not (self._folder / path).exists():
                    named[key] = Path(path).resolve() if path and Path(path).exists() else path
            yield named

    def _panel(self, panel: str, session: str | None, role: str | None = None, app: str | None = None) -> "DOMWidget":
        from oz_jupyter.client.widgets import PanelWidget

        def link() -> str:
            if panel == "board":
                return self._connection.request(Enlist, roster=[]).url or ""
            return self._connection.request(GetLink, session=session, role=seat).url or ""

        seat = "participant" if panel == "assistant" else "operator"
        widget = PanelWidget(panel=panel, study=StudyHome.of(self._folder).key, session=session, role=role, app=app)
        widget.answer_with(None if panel == "link" else lambda: for_a_frame(link()))
        return widget
