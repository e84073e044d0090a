"""Where a participant's words go beyond the study's folder."""

from collections.abc import Iterable
from urllib.parse import urlsplit

from oz_jupyter.core.settings.backend import FUNCTION, KINDS, LOCAL, Backend, is_cloud_model

_VENDORS = {"claude": "Anthropic", "anthropic": "Anthropic", "codex": "OpenAI", "openai": "OpenAI"}


def destination(backend: Backend) -> str | None:
    """Return where a backend sends a participant's words, or None if they stay with Oz."""
    if backend.kind == FUNCTION:
        return f"wherever the Python function {backend.name} sends or keeps them"
    cloud = "Ollama's cloud service (ollama.com), the model provider" if is_cloud_model(backend.model) else None
    if backend.url and backend.url != LOCAL:
        server = f"the model server at {urlsplit(backend.url).hostname}"
        return f"{server}, and from there to {cloud}" if cloud else server
    if cloud:
        return cloud
    if backend.kind == "terminal" and not backend.rehearsal:
        return f"wherever the program of the backend {backend.name} sends them"
    if backend.free or backend.kind in ("human", "check"):
        return None
    if backend.kind in _VENDORS:
        return f"{_VENDORS[backend.kind]}, the model provider"
    if backend.kind in KINDS:
        return f"the model provider that {backend.kind} is set up with"
    return f"wherever the {backend.kind} backend sends them"


def sent_to(places: Iterable[str | None]) -> tuple[str, ...]:
    """Return a sentence for each `destination` that a withdrawal cannot reach."""
    return tuple(f"What was sent to a backend: {place}." for place in places if place)
