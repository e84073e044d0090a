"""The columns of tokens and cost, which turns, drafts and blocks share."""

from collections.abc import Callable

from oz_jupyter.analysis.frames.columns.column import R
from oz_jupyter.core.columns import Column, ColumnKind
from oz_jupyter.core.state.tokens import Tally

_FIGURES: tuple[tuple[str, ColumnKind, str], ...] = (
    ("input_tokens", "int?", "Tokens read {}, cached ones included. Missing if any call went uncounted"),
    ("output_tokens", "int?", "Tokens written {}, reasoning included"),
    ("cached_tokens", "int?", "Of `input_tokens`, those read from the provider's cache, if it says"),
    ("reasoning_tokens", "int?", "Of `output_tokens`, those spent on reasoning, if the provider says"),
    ("cost_usd", "float", "US dollars at the [list price](backends.md#tokens-and-cost), if that is known"),
)


def token_columns(row: type[R], over: str, usage: Callable[[R], Tally | None]) -> list[Column[R]]:
    """Return the columns for rows of the type `row`. `over` says which calls they add up."""

    def figure(name: str) -> Callable[[R], object]:
        return lambda row: getattr(usage(row), name, None)

    return [Column(name, kind, meaning.format(over), figure(name)) for name, kind, meaning in _FIGURES]
