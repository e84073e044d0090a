"""What the operator's panel is told of a product's turn."""

from typing import Self

from oz_jupyter.core.events.turns import Decision
from oz_jupyter.core.feature import TurnViewPart
from oz_jupyter.core.record import Record
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.core.views.curtain import product_reply
from oz_jupyter.core.views.turn_view import ToolView, tool_view
from oz_jupyter.features.endpoint.state import ProductTurn

_LONGEST_OUTPUT = 20_000


class RoundView(Record):
    """A round that the product has been sent."""

    text: str
    calls: list[ToolView]
    decision: Decision
    source: str


class ProductView(Record):
    """The product that asked a turn."""

    name: str
    requests: int
    connected: bool
    running: bool
    """It is running the tools of the last round."""
    rounds: list[RoundView]


class EndpointTurnView(TurnViewPart):
    product: ProductView | None

    @classmethod
    def of(cls, session: SessionState, turn: TurnState) -> Self:
        own = ProductTurn.of(turn)
        if not own.requests:
            return cls(product=None)
        view = ProductView(
            name=own.requests[-1].product,
            requests=len(own.requests),
            connected=own.gives_up_at is None,
            running=turn.status == "open" and turn.reply.with_product,
            rounds=[_round_view(session, turn, number) for number in range(len(turn.reply.rounds))],
        )
        return cls(product=view)


def _round_view(session: SessionState, turn: TurnState, number: int) -> RoundView:
    sent, reply, known = turn.reply.rounds[number], product_reply(session, turn, number), ProductTurn.of(turn).calls
    calls = [
        call.model_copy(
            update={
                "output": call.output[:_LONGEST_OUTPUT],
                "status": "interrupted" if call.status == "running" and turn.status != "open" else call.status,
            }
        )
        for call in (tool_view(known[name]) for name in reply.calls if name in known)
    ]
    return RoundView(text=reply.text, calls=calls, decision=sent.decision, source=sent.source)
