"""The events of a product's requests, its connection and its tools."""

from typing import Literal

from pydantic import JsonValue

from oz_jupyter.core.events.agents import ToolCalled, ToolFinished
from oz_jupyter.core.events.base import Body, Content
from oz_jupyter.model_api.api import ApiName

SideCall = Literal["title", "compaction", "suggestion", "check", "sub-agent", "old conversation", "other"]
Layout = dict[str, int | tuple[tuple[int, int], ...]]
"""For each key of a request, the number of its piece. For a list, the runs of its items' pieces, as start and stop."""


class EndpointOpened(Body):
    """The researcher has asked for the session's key, so a product may come."""

    kind = "product.expected"


class ProductRequested(Body):
    """A request that opens a turn, or goes on with one. Of its pieces, only those new to the session are stored."""

    kind = "product.requested"
    api: ApiName
    product: Content[str] = ""
    """Its name and version, as it gives them."""
    fingerprint: Content[str] = ""
    """The same for a retry."""
    headers: Content[dict[str, str]] = {}  # noqa: RUF012
    pieces: Content[tuple[str, ...]] = ()
    """Each is JSON text. They are numbered through the session, from `first`."""
    first: int = 0
    layout: Content[Layout] = {}  # noqa: RUF012

    def plain(self) -> dict[str, JsonValue]:
        """Without the request itself. It holds whole files, which must not reach an export that is to be shared."""
        return {"api": self.api, "product": self.product}


class ProductLeft(Body):
    """The product's connection has closed. The turn is stopped unless a retry comes within `wait_s`."""

    kind = "product.left"
    wait_s: float


class ProductRetried(Body):
    """The product has sent the same request again."""

    kind = "product.retried"


class ProductCalled(ToolCalled):
    """A call has gone to the product."""

    kind = "product.called"


class ProductCallEnded(ToolFinished):
    """The product has told how a call ended."""

    kind = "product.call_ended"


class SideCallAnswered(Body):
    """Oz has answered a request that the product made for itself."""

    kind = "product.side_call"
    purpose: SideCall
