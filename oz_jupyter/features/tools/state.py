"""The application tools that a session has."""

from dataclasses import dataclass

from oz_jupyter.core.events.base import Event
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.tables import Folds
from oz_jupyter.core.tools import Tool
from oz_jupyter.features.tools.events import ToolsOffered

folds = Folds()


@dataclass(slots=True)
class OfferedTools(Slice):
    """A session's application tools."""

    kept = ("tools",)

    tools: tuple[Tool, ...] = ()


@folds.on(ToolsOffered)
def _offered(session: SessionState, body: ToolsOffered, event: Event) -> None:
    OfferedTools.of(session).tools, session.changes.toolkit = body.tools, event.seq
