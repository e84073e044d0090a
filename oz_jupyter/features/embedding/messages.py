"""What an embedded panel and an operator's panel say to the server about the web page."""

from typing import Annotated, Literal

from pydantic import Field, JsonValue

from oz_jupyter.core.commands import Request
from oz_jupyter.core.parts import Id
from oz_jupyter.core.record import Record

LONGEST_RESULT = 50_000


class RegisteredTool(Record):
    """A tool as a page describes it, before any check."""

    name: str
    description: str
    schema_text: str
    """As JSON, so that a deep schema is refused by itself and not with the whole offer."""
    read_only: bool


class OfferPage(Record):
    """This panel is in a web page that has these tools. It is sent on connecting, at each step and on each change."""

    type: Literal["offer page"] = "offer page"
    view: Id
    """New each time that the page is loaded."""
    page: int | None
    tools: Annotated[tuple[RegisteredTool, ...], Field(max_length=1000)]
    removed: Annotated[tuple[str, ...], Field(max_length=1000)] = ()
    """The names of those that it has unregistered."""


class UsePage(Record):
    """The participant has turned to this page, or has pressed a key or clicked in it."""

    type: Literal["use page"] = "use page"


class ReportPageState(Record):
    """The page's state, for the operator to see. Published, never stored."""

    type: Literal["page state"] = "page state"
    state: JsonValue


class PageCall(Record):
    """Run that tool, unless this load of the page has had the call already."""

    type: Literal["page call"] = "page call"
    call: str
    name: str
    input: dict[str, JsonValue]


class FinishPageCall(Request):
    """The result of a `PageCall`."""

    roles = ("participant",)
    type: Literal["finish call"] = "finish call"
    call: Id
    outcome: Literal["ok", "error"]
    output: Annotated[str, Field(max_length=LONGEST_RESULT)]


class LivePageView(Record):
    """A session's web page as the backstage may see it now."""

    version: str
    open: bool
    state: JsonValue
    take: str | None
    first: int
    pieces: list[str]
    """Of the recording's present take, from the one with the number `first`."""


class WatchPage(Request):
    """Acknowledged with `live_page` when that is no longer the version that was `seen`, or after a while."""

    roles = ("operator", "observer")
    type: Literal["watch page"] = "watch page"
    session: str
    seen: str = ""
    take: str | None = None
    pieces: Annotated[int, Field(ge=0)] = 0
    """How many of that take the panel has."""
