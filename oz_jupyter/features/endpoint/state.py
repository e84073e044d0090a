"""What is known of a product's requests and calls, and the folds that keep it."""

import json
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import Event
from oz_jupyter.core.prompt import OwnRequest
from oz_jupyter.core.settings.backend import LOCAL
from oz_jupyter.core.state.attempt import ToolCall
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.core.tables import Folds, turn_of
from oz_jupyter.core.views.curtain import product_reply
from oz_jupyter.features.endpoint.events import (
    EndpointOpened,
    ProductCalled,
    ProductCallEnded,
    ProductLeft,
    ProductRequested,
    ProductRetried,
)
from oz_jupyter.features.endpoint.pieces import joined
from oz_jupyter.model_api.api import ApiName, ApiTool
from oz_jupyter.model_api.registry import APIS

PASSED_THROUGH = ("openai", "anthropic", LOCAL)
"""The kinds of backend that get a request as it is."""

folds = Folds()


@dataclass(slots=True)
class RequestPieces(Slice):
    """Every piece of a session's requests."""

    kept = ("expected", "used")

    expected: bool = False
    used: bool = False
    texts: dict[int, str] = field(default_factory=dict)
    numbers: dict[str, int] = field(default_factory=dict)
    count: int = 0


@dataclass(slots=True)
class ProductTurn(Slice):
    """A turn that a product asked."""

    kept = ("api", "retries")

    api: ApiName | None = None
    requests: list[ProductRequested] = field(default_factory=list)
    """One for each round, and one for the rest of the reply."""
    calls: dict[str, ToolCall] = field(default_factory=dict)
    gives_up_at: datetime | None = None
    """Set while the product is not connected."""
    retries: int = 0


def from_product(turn: TurnState) -> bool:
    """Return whether a product asked a turn."""
    return ProductTurn.of(turn).api is not None


def latest_request(session: SessionState, turn: TurnState) -> OwnRequest:
    """Return the last request of a turn, whole."""
    if not from_product(turn):
        raise OzError(f"Turn {turn.number} did not come through the session's endpoint, so it has no request.")
    last = next(reversed(ProductTurn.of(turn).requests), None)
    try:
        text = joined(last.layout, RequestPieces.of(session).texts) if last and last.layout else None
    except KeyError:  # A salvaged log may lack a piece.
        text = None
    if last is None or text is None:
        raise OzError(f"The request of turn {turn.number} is no longer stored.")
    return OwnRequest(last.api, json.loads(text), last.headers)


def offered_tools(request: OwnRequest) -> dict[str, ApiTool]:
    """Return the tools of a request that the product itself runs, by their full names."""
    tools = APIS[request.api].read_request(request.body).tools
    return {name: tool for name, tool in tools.items() if tool.parameters is not None}


def last_calls(session: SessionState, turn: TurnState) -> dict[str, ToolCall]:
    """Return the calls of a turn's last round, by their ids."""
    known, rounds = ProductTurn.of(turn).calls, len(turn.reply.rounds)
    return (
        {call: known[call] for call in product_reply(session, turn, rounds - 1).calls if call in known}
        if rounds
        else {}
    )


@folds.on(EndpointOpened)
def _opened(session: SessionState, body: EndpointOpened, event: Event) -> None:
    RequestPieces.of(session).expected = True


@folds.on(ProductRequested)
def _requested(session: SessionState, body: ProductRequested, event: Event) -> None:
    own, pieces = ProductTurn.of(turn_of(session, event)), RequestPieces.of(session)
    own.api, own.gives_up_at, pieces.used = body.api, None, True
    own.requests.append(body)
    for number, text in enumerate(body.pieces, body.first):
        pieces.texts[number], pieces.numbers[text], pieces.count = text, number, number + 1


@folds.on(ProductLeft)
def _left(session: SessionState, body: ProductLeft, event: Event) -> None:
    ProductTurn.of(turn_of(session, event)).gives_up_at = event.time + timedelta(seconds=body.wait_s)


@folds.on(ProductRetried)
def _retried(session: SessionState, body: ProductRetried, event: Event) -> None:
    own = ProductTurn.of(turn_of(session, event))
    own.gives_up_at, own.retries = None, own.retries + 1


@folds.on(ProductCalled)
def _called(session: SessionState, body: ProductCalled, event: Event) -> None:
    turn = turn_of(session, event)
    ProductTurn.of(turn).calls[body.call] = call = ToolCall(body.name, body.input, application=True)
    turn.calls.append(call)


@folds.on(ProductCallEnded)
def _call_ended(session: SessionState, body: ProductCallEnded, event: Event) -> None:
    if call := ProductTurn.of(turn_of(session, event)).calls.get(body.call):
        call.status, call.output = body.outcome, body.output
