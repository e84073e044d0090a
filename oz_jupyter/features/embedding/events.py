"""What is logged of a web page's tools and state. A page is a stranger's, so all that it says is content."""

from pydantic import JsonValue

from oz_jupyter.core.events.base import Body, Content
from oz_jupyter.core.tools import Tool


class PageToolsOffered(Body):
    """The tools that run in the participant's web page, from here on."""

    kind = "page.tools"
    tools: Content[tuple[Tool, ...]] = ()
    refused: Content[str | None] = None
    """Why some that it registered are left out."""


class PageStateShared(Body):
    """The page's state as a backend got it, for a turn that did not come from the page."""

    kind = "page.shared"
    state: Content[JsonValue] = None


class PageCallHeld(Body):
    """A call that changes the page waits for the time at which its turn's reply may appear."""

    kind = "page.call_held"
    attempt: int | None
    seconds: float
