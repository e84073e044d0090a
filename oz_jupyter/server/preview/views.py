"""The views of apps that panels have open. Each has an address, which leads nowhere once its panel has gone."""

import hmac
import secrets
from dataclasses import dataclass
from typing import Literal

from oz_jupyter.core.parts import ChangePart
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.engine.engine import Engine
from oz_jupyter.features.preview.service.app_server import PreviewServer
from oz_jupyter.features.preview.service.session import PARTICIPANT, SessionPreview
from oz_jupyter.features.preview.site import Site
from oz_jupyter.features.project.settings import AppServerSettings, preview_of
from oz_jupyter.features.project.state import Project, project_of

_SECRET = secrets.token_bytes(32)


def key_for(*names: str) -> str:
    """Return the key of a view. It tells nothing of the names, and is the same when its panel reconnects."""
    return hmac.new(_SECRET, repr(names).encode(), "sha256").hexdigest()[:32]


@dataclass(eq=False)
class AppView:
    """One place where a panel shows an app."""

    engine: Engine
    session: SessionState
    project: Project
    change: ChangePart | None
    viewer: Literal["participant", "operator", "observer"]
    key: str
    base: str

    def __post_init__(self) -> None:
        self.site = Site(self.session, self.project, self.change)

    @property
    def preview(self) -> AppServerSettings | bool:
        """What the viewer may be shown just now."""
        session = self.session
        present = self.engine.state.sessions.get(session.id) is session and self.project is project_of(session)
        allowed = present and session.status != "withdrawn" and (session.phase.working or self.viewer != "participant")
        return allowed and preview_of(session.settings)

    @property
    def user(self) -> str:
        """Whose server it shows."""
        return PARTICIPANT if self.viewer == "participant" else self.key

    @property
    def service(self) -> SessionPreview | None:
        """Its session's previews, while that is open."""
        context = self.engine.context(self.session.id)
        return context.service(SessionPreview) if context and not context.closing else None

    @property
    def server(self) -> PreviewServer | None:
        """The server that it shows, if it has one."""
        return self.service.server(self.user) if self.service else None
