"""The event that names the application's tools."""

from oz_jupyter.core.events.base import Body
from oz_jupyter.core.tools import Tool


class ToolsOffered(Body):
    """The application's tools from here on."""

    kind = "tools.offered"
    tools: tuple[Tool, ...]
