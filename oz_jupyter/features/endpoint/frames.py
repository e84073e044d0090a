"""The columns of `turns()` for a turn that a product asked, and the report's sentences on them."""

from collections.abc import Iterator

from oz_jupyter.core.columns import Column, TurnColumns, TurnSubject
from oz_jupyter.core.report import Results, name_list, were
from oz_jupyter.features.endpoint.state import ProductTurn, from_product


def _product(row: TurnSubject) -> str | None:
    requests = ProductTurn.of(row.turn).requests
    return (requests[0].product or None) if requests else None


RECORDED = (
    "Every request that the participant's own product sends to its model, which holds whatever that has read, such as "
    "whole files. The team sees these requests, and so does any model that drafts the replies."
)
TOOLS = (
    "The team, and any model that drafts the replies, can have the product run its tools on the computer where it "
    "runs, such as to change files or run commands. Only the product's own rules and questions limit this."
)
WHOLE = "every request of the participant's own product, with any files that it has read"
COLUMNS = TurnColumns(
    "rehearsal",
    Column("product", "text", "The name and version that the [product](endpoint.md) gave, if one asked", _product),
    Column(
        "product_rounds",
        "int?",
        "How often the reply stopped for the product to run tools",
        lambda r: len(r.turn.reply.rounds) if from_product(r.turn) else None,
    ),
    Column(
        "product_s",
        "float",
        "Of `latency_s`, the product running its tools, or asking the participant whether it may",
        lambda r: r.turn.reply.product_s if from_product(r.turn) else None,
    ),
)


def sentences(of: Results) -> Iterator[str]:
    """Yield how many messages came through which products."""
    if len(asked := of.turns[of.turns.product_rounds.notna()]):
        names = f" ({name_list(products)})" if len(products := asked["product"].dropna()) else ""
        yield (
            f"{were(len(asked), 'message')} typed in an unmodified product{names}, with the study in place of its "
            "model. Its own requests, such as for titles and summaries, got the same fixed answers in every condition."
        )
