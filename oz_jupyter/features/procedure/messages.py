"""What a page and the server say to enrol somebody, and to fetch a task's files and code."""

from typing import Annotated, Literal

from pydantic import Field

from oz_jupyter.core.commands import Request
from oz_jupyter.core.events.observed import ClientTime
from oz_jupyter.core.record import Record
from oz_jupyter.core.views.page import Page
from oz_jupyter.core.views.profile import Language
from oz_jupyter.features.procedure.events import VisitAct


class Enrol(Request):
    """The `Ack` has the seat of their own link as `text`.

    `visit` is a secret that the browser makes and keeps, and the same one always leads to the same session. With no
    `ref`, this only looks for that session, and the `Ack` has no `text` if there is none.
    """

    type: Literal["enrol"] = "enrol"
    visit: Annotated[str, Field(min_length=32, max_length=64)]
    ref: str | None = None
    given_id: Annotated[str, Field(max_length=200)] | None = None


class CountVisit(Request):
    """Adds one to a count. The browser sees to it that a reload adds none."""

    type: Literal["count visit"] = "count visit"
    act: VisitAct


class Fetch(Request):
    """The `Ack` has the next part of one of the task's files as `text`, in base64. Ask on until its size is reached."""

    type: Literal["fetch"] = "fetch"
    page: int
    name: str
    offset: Annotated[int, Field(ge=0, le=2**40)]


class Recover(Request):
    """The `Ack` has as `cells` the task's logged code, if they were typed later than this browser's."""

    type: Literal["recover"] = "recover"
    typed_at: ClientTime | None = None


class Welcome(Record):
    """The answer to the `Hello` of an open link, in place of a `Chat`."""

    type: Literal["welcome"] = "welcome"
    ref: str
    page: Page | None
    """To agree to. With none, a button to begin will do."""
    declined: Page
    id_in_url: str | None
    """The parameter of the address that has the visitor's id."""
    needs_id: bool
    """If the address has none, they are asked for it."""
    closed: str | None
    language: Language | None
