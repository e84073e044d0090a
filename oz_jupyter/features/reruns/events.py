"""The event of a rerun's draft."""

from oz_jupyter.core.events.base import Body, Content


class Rerun(Body):
    """Another backend's draft for a turn that is over."""

    kind = "turn.rerun"
    run: int
    backend: str
    seconds: float
    sent_to: str | None = None
    model: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None
    text: Content[str | None] = None
    error: Content[str | None] = None
