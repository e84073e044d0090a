"""Adds up the tokens and the cost of calls to a model."""

from collections.abc import Iterable
from typing import NamedTuple

from oz_jupyter.core.events.agents import TokensUsed


class Tally(NamedTuple):
    """A figure is None if it is unknown for any of the calls, since the sum of the others would be too low."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int | None = None
    reasoning_tokens: int | None = None
    cost_usd: float | None = None

    @staticmethod
    def of(used: TokensUsed) -> "Tally":
        if not (used.input_tokens or used.output_tokens):  # The first release logged an unknown count as 0.
            return Tally()
        return Tally(used.input_tokens, used.output_tokens, used.cached_tokens, used.reasoning_tokens, used.cost_usd)


def total(tallies: Iterable[Tally | None]) -> Tally | None:
    """Return the sum, or None if no model was called. Among `tallies`, None also stands for no call."""
    called = [tally for tally in tallies if tally is not None]
    if len(called) < 2:
        return next(iter(called), None)
    return Tally._make(None if None in figures else sum(figures) for figures in zip(*called, strict=True))
