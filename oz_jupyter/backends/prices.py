"""What a call to a model costs at its provider's list price, from the table that comes with genai-prices."""

import re
from contextlib import suppress

from oz_jupyter.backends.contract import Usage
from oz_jupyter.core.settings.backend import Backend

# Only their makers run these, so the price holds through any gateway. An open model's price depends on its host.
_CLOSED = re.compile(r"gpt-\d|o\d|claude-|gemini-|grok-")


def load_prices() -> None:
    """Read the table, so that `cost_usd` will not block. It is never updated over the network."""
    provider_at("")


def provider_at(url: str) -> str | None:
    """Return the id of the provider whose API is at `url`, if it is a known one."""
    from genai_prices.data_snapshot import get_snapshot

    with suppress(LookupError):
        return get_snapshot().find_provider(None, None, url).id
    return None


def cost_usd(usage: Usage, backend: Backend) -> float | None:
    """Return None unless both the counts and the price are known."""
    model = usage.model or backend.model
    if backend.free or not model or usage.input_tokens is None or usage.output_tokens is None:
        return None
    import genai_prices

    provider = provider_at(backend.url or "")
    if backend.kind == "pi" and not backend.url and "/" in (backend.model or ""):
        provider = (backend.model or "").partition("/")[0]
    if provider is None and not _CLOSED.match(model):
        return None
    with suppress(LookupError, ValueError):  # An unknown model, or counts that contradict each other.
        counts = genai_prices.Usage(
            input_tokens=usage.input_tokens,
            output_tokens=usage.output_tokens,
            cache_read_tokens=usage.cached_tokens or 0,
            cache_write_tokens=usage.cache_write_tokens or 0,
        )
        return float(genai_prices.calc_price(counts, model, provider_id=provider).total_price)
    return None
