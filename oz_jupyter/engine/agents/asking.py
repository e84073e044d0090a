"""The one way to ask an agent for a draft: its reasoning is kept back, and its tokens are priced or estimated."""

import asyncio
from collections.abc import Callable

from oz_jupyter.backends import contract as c
from oz_jupyter.backends.prices import cost_usd, load_prices
from oz_jupyter.core.events.agents import TokensEstimated, TokensUsed
from oz_jupyter.core.prompt import Prompt
from oz_jupyter.core.rules.reasoning import ReasoningFilter, opening_of
from oz_jupyter.core.settings.backend import Backend
from oz_jupyter.core.storable import well_formed
from oz_jupyter.engine.agents.thought_memory import ThoughtMemory

# Too few for English, so that a budget errs on the safe side.
_BYTES_PER_TOKEN = 3

Tokens = TokensUsed | TokensEstimated
Shown = c.Text | c.Data | c.ProductCall | c.Attached | c.Unseen | c.ToolStart | c.ToolEnd


async def start_agent(agent: c.Agent, backend: Backend) -> str | None:
    """Start the agent and return its version, with the prices ready for its first draft."""
    if not backend.free:
        await asyncio.to_thread(load_prices)
    return await agent.start()


async def ask(
    agent: c.Agent,
    backend: Backend,
    persona: str,
    prompt: Prompt,
    spend: Callable[[Tokens], object],
    show: Callable[[Shown], None] = lambda progress: None,
    memory: ThoughtMemory | None = None,
) -> str:
    """Return the agent's draft. `spend` gets events with no attempt, and may get one after the draft is done."""
    opening = memory.recall() if memory else "unknown"
    # On the bare model, a product would stream its first reply too.
    reasoning = ReasoningFilter("plain" if prompt.request and opening == "unknown" else opening)
    seen = [persona, prompt.text, prompt.notebook or "", prompt.page or "", prompt.calls or "", prompt.request or ""]
    seen += [
        text for exchange in prompt.history for text in (exchange.prompt or "", exchange.reply, exchange.calls or "")
    ]
    read, written, reported = 0, 0, False

    def estimate() -> None:
        spend(TokensEstimated(attempt=None, tokens=(sum(map(_size, seen)) + read + written) // _BYTES_PER_TOKEN + 1))

    def report(progress: c.Progress) -> None:
        nonlocal read, written, reported
        match progress:
            case c.Text(delta):
                written += _size(delta)
                if more := reasoning.add(delta):
                    show(c.Text(more))
            case c.Reasoning():
                reasoning.came_apart()
            case c.Usage():
                spend(used := tokens_used(progress, backend))
                if used.input_tokens is None or used.output_tokens is None:
                    estimate()
                read, written, reported = read + written, 0, True
            case _:
                show(progress)

    if prompt.attachments and not (isinstance(agent, c.TakesAttachments) and agent.takes_attachments):
        show(c.Unseen(prompt.attachments))
    try:
        draft = await agent.draft(prompt, report)
        written = max(written, _size(draft))
    finally:
        if written and not reported and backend.calls_a_model:
            estimate()
    if memory:
        memory.learn(opening_of(draft))
    return reasoning.finish(draft)


def tokens_used(usage: c.Usage, backend: Backend) -> TokensUsed:
    """Return the event for a backend's count of tokens, with their price."""
    known = bool(usage.input_tokens or usage.output_tokens)  # No call takes none.
    return TokensUsed(
        attempt=None,
        input_tokens=usage.input_tokens if known else None,
        output_tokens=usage.output_tokens if known else None,
        model=usage.model and well_formed(usage.model),
        cached_tokens=usage.cached_tokens if known else None,
        reasoning_tokens=usage.reasoning_tokens if known else None,
        cost_usd=cost_usd(usage, backend) if known else None,
    )


def _size(value: object) -> int:
    return len(well_formed(str(value)).encode())
